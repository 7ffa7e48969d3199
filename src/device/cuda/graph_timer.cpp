#include "device/cuda/graph_timer.h"

#include <algorithm>
#include <atomic>

#include "core/statistics.h"

namespace cutune::cuda {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The blocking kernel times out, so a driver call that waits for the GPU cannot deadlock.
constexpr Word max_blocking_ns = 20'000'000;
constexpr int flush_span = 2;
constexpr int calibration_samples = 9;
constexpr double calibration_timeout = 10;
// Beyond this many launches, a graph's fixed cost does not depend on their number.
constexpr int long_graph = 8;

}  // namespace

GraphTimer::GraphTimer(Gpu& gpu)
    : gpu_(gpu),
      gate_flag_(Memory::on_host(sizeof(Word))),
      flush_data_(Memory::on_device(flush_span * gpu.info().l2_bytes + 16)) {
  *reinterpret_cast<Word*>(gate_flag_.address()) = ticket_;
}

GraphTimer::Graph GraphTimer::capture(int first, int count,
                                      const std::function<void(int)>& enqueue) {
  if (count == 0) return nullptr;
  CUgraph recorded = nullptr;
  check(cuStreamBeginCapture(gpu_.stream(), CU_STREAM_CAPTURE_MODE_RELAXED));
  try {
    for (int i = first; i < first + count; ++i) enqueue(i);
  } catch (...) {
    cuStreamEndCapture(gpu_.stream(), &recorded);
    cuGraphDestroy(recorded);
    throw;
  }
  check(cuStreamEndCapture(gpu_.stream(), &recorded));
  const Owned<CUgraph, cuGraphDestroy> owner(recorded);
  CUgraphExec instance = nullptr;
  check(cuGraphInstantiate(&instance, recorded, 0));
  Graph graph(instance);
  check(cuGraphUpload(instance, gpu_.stream()));
  return graph;
}

GraphTimer::Graphs GraphTimer::record(SamplePlan plan, const std::function<void(int)>& enqueue) {
  // Calibrating later would run between a sample's flush and its launches.
  get_overhead(plan);
  return {plan, capture(0, plan.lead_in, enqueue), capture(plan.lead_in, plan.timed, enqueue)};
}

double GraphTimer::elapsed(const Graphs& graphs, double timeout) {
  // The blocking kernel lets the entire sample be enqueued before it starts, even on a busy host.
  gpu_.run_one_thread(BlockingKernelArgs{gate_flag_.address(), ++ticket_, max_blocking_ns});
  if (graphs.lead_in) {
    gpu_.record(opened_);
    check(cuGraphLaunch(graphs.lead_in.get(), gpu_.stream()));
  }
  gpu_.record(start_);
  check(cuGraphLaunch(graphs.timed.get(), gpu_.stream()));
  gpu_.record(stop_);
  std::atomic_ref(*reinterpret_cast<Word*>(gate_flag_.address())).store(ticket_);

  if (graphs.lead_in) gpu_.microseconds_between(opened_, start_, timeout);
  const double microseconds = gpu_.microseconds_between(start_, stop_, timeout);
  last_busy_ = Clock::now();
  return microseconds;
}

double GraphTimer::elapsed_for_empty(SamplePlan plan) {
  const auto enqueue = [&](int) { gpu_.run_one_thread(DoNothing{}); };
  const Graphs graphs{plan, capture(0, plan.lead_in, enqueue), capture(0, plan.timed, enqueue)};
  std::vector<double> samples(calibration_samples);
  for (double& sample : samples) sample = elapsed(graphs, calibration_timeout);
  return compute_median(samples).value;
}

double GraphTimer::empty_launch_us() {
  if (empty_launch_us_ == 0) {
    constexpr int more = 64;
    const double longer = elapsed_for_empty({1, long_graph + more});
    empty_launch_us_ = std::max((longer - elapsed_for_empty({1, long_graph})) / more, 0.1);
  }
  return empty_launch_us_;
}

/// Returns the overhead of the events and the graph launch: the time independent of graph length.
double GraphTimer::get_overhead(SamplePlan plan) {
  const SamplePlan alike{std::min(plan.lead_in, 1), std::min(plan.timed, long_graph)};
  const auto [known, is_new] = overheads_.try_emplace({alike.lead_in, alike.timed});
  if (is_new) known->second = elapsed_for_empty(alike) - alike.timed * empty_launch_us();
  return known->second;
}

double GraphTimer::get_event_overhead() {
  if (!event_overhead_us_) {
    std::vector<double> samples(calibration_samples);
    for (double& sample : samples) {
      flush_l2();
      gpu_.record(start_);
      gpu_.run_one_thread(DoNothing{});
      gpu_.record(stop_);
      sample = gpu_.microseconds_between(start_, stop_, calibration_timeout);
    }
    event_overhead_us_ = compute_median(samples).value - empty_launch_us();
  }
  return *event_overhead_us_;
}

double GraphTimer::time(const Graphs& graphs, double timeout) {
  return clamp_to_launch_overhead((elapsed(graphs, timeout) - get_overhead(graphs.plan)) /
                                  graphs.plan.timed);
}

void GraphTimer::warm_up() {
  const Clock::time_point start = Clock::now();
  if (start - last_busy_ < 100ms) return;
  while (read_clock(500).mhz < 0.95 * gpu_.info().clock_mhz && Clock::now() - start < 100ms) {
  }
}

void GraphTimer::flush_l2() {
  // Reading leaves L2 clean. Writing would leave dirty lines for the next launch to write back.
  const Word bytes = flush_span * gpu_.info().l2_bytes;
  gpu_.run(Checksum{flush_data_.address(), bytes, flush_data_.address() + bytes}, bytes / 16);
}

ClockReading GraphTimer::read_clock(double microseconds) {
  gpu_.run_one_thread(
      MeasureClockArgs{static_cast<Word>(1000 * microseconds), gpu_.clear_results(3)});
  const std::span<const Word> words = gpu_.read_results(3);
  const auto cycles = static_cast<double>(words[0]);
  const auto running_ns = static_cast<double>(words[1]);
  const auto preempted_ns = static_cast<double>(words[2]);
  last_busy_ = Clock::now();
  return {.mhz = 1000 * cycles / running_ns,
          .preempted_fraction = preempted_ns / (running_ns + preempted_ns)};
}

}  // namespace cutune::cuda
