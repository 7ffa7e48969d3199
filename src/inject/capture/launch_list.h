// The distinct launches of one kernel, in bounded memory.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "formats/capture_index.h"

namespace cutune::inject {

class LaunchList {
 public:
  /// `remaining_bytes` is the remaining size budget for the lists of all kernels.
  void add_launch(const LaunchShape& shape, std::vector<std::string> arguments,
                  std::int64_t& remaining_bytes);
  /// For a launch that the GPU has run. If no call had its dimensions, it is a graph's kernel node.
  void add_run(const Dim3& block, const Dim3& grid, std::int64_t& remaining_bytes);

  const std::vector<capture::DistinctLaunch>& get_launches() const { return launches_; }
  bool is_complete() const { return is_complete_; }

 private:
  bool append(capture::DistinctLaunch launch, std::int64_t& remaining_bytes);

  std::vector<capture::DistinctLaunch> launches_;
  std::map<std::pair<LaunchShape, std::vector<std::string>>, std::size_t> by_arguments_;
  std::map<LaunchShape, std::size_t> latest_by_shape_;
  std::map<std::pair<Dim3, Dim3>, std::size_t> by_dimensions_;
  bool is_complete_ = true;
};

}  // namespace cutune::inject
