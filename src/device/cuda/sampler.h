// Takes timing samples of launches on a workspace, with a cold or a warm cache.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "device/cuda/graph_timer.h"
#include "device/cuda/workspace.h"

namespace cutune::cuda {

class Sampler {
 public:
  Sampler(Gpu& gpu, GraphTimer& timer, Workspace& workspace)
      : gpu_(gpu), timer_(timer), workspace_(workspace) {}

  Sample sample(const LoadedKernel& kernel, const Launch& launch, SampleSize size, double timeout);

  /// Destroys the graphs that reference the kernel `code_hash`.
  void release_kernel(const std::string& code_hash);

 private:
  /// Additional copies of one buffer. The workspace's own is copy 0.
  struct Rotation {
    Memory memory;
    std::int64_t stride = 0;
    std::int64_t filled_count = -1;
  };

  std::int64_t set_bytes() const;
  bool can_rotate(const LoadedKernel& kernel) const;
  void allocate_rotation();
  void restore_rotation(int copies);
  std::vector<Address> handles_of_copy(int copy) const;
  const GraphTimer::Graphs& get_graphs(const LoadedKernel& kernel, const Launch& launch,
                                       SamplePlan plan, const std::function<int(int)>& select_copy);

  Gpu& gpu_;
  GraphTimer& timer_;
  Workspace& workspace_;
  int copies_ = 0;
  std::vector<Rotation> rotations_;
  std::map<std::pair<Launch, SamplePlan>, GraphTimer::Graphs> graphs_;
  int graphs_generation_ = 0;
};

}  // namespace cutune::cuda
