// Times graphs of launches with CUDA events, excluding host and event overhead.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <utility>

#include "device/api/device.h"
#include "device/api/sampling.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

class GraphTimer {
 public:
  using Graph = Owned<CUgraphExec, cuGraphExecDestroy>;
  struct Graphs {
    SamplePlan plan;
    Graph lead_in;
    Graph timed;
  };

  explicit GraphTimer(Gpu& gpu);

  /// `enqueue` gets consecutive indices from 0: the warm-up launches, then the timed ones.
  Graphs record(SamplePlan plan, const std::function<void(int)>& enqueue);

  /// Returns the microseconds per timed launch. Runs after the work already in the stream.
  double time(const Graphs& graphs, double timeout);

  /// Returns the overhead of an event pair outside a graph. The first call runs kernels.
  double get_event_overhead();

  /// Noise in the overhead must not make a launch appear far faster than an empty kernel.
  double clamp_to_launch_overhead(double microseconds) {
    return std::max(microseconds, empty_launch_us() / 2);
  }

  /// After an idle period, keeps the GPU busy until its clock has ramped up.
  void warm_up();

  /// Enqueues the eviction of everything from L2.
  void flush_l2();

  ClockReading read_clock(double microseconds);

 private:
  Graph capture(int first, int count, const std::function<void(int)>& enqueue);
  double elapsed(const Graphs& graphs, double timeout);
  double elapsed_for_empty(SamplePlan plan);
  double get_overhead(SamplePlan plan);
  double empty_launch_us();

  Gpu& gpu_;
  Memory gate_flag_;
  Word ticket_ = 0;
  Memory flush_data_;
  Event opened_ = make_event();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::chrono::steady_clock::time_point last_busy_;
  double empty_launch_us_ = 0;
  std::optional<double> event_overhead_us_;
  std::map<std::pair<int, int>, double> overheads_;
};

}  // namespace cutune::cuda
