#include "device/cuda/native_executor.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "device/cuda/native_outputs.h"
#include "device/cuda/running_plugin.h"
#include "device/cuda/trace.h"

namespace cutune::cuda {
namespace {

// Without a graph, only a long sample reaches the steady state of a long loop. The first few
// samples are short, since they eliminate most configurations.
constexpr double first_samples_us = 3000;
constexpr double later_samples_us = 25'000;
constexpr int first_samples = 3;
// A run this long warms the cache by itself.
constexpr double self_warming_us = 100'000;
// Joining the work of all streams into one event takes up to this long.
constexpr double gathering_us = 30;

class NativeExecutor final : public Executor {
 public:
  NativeExecutor(Gpu& gpu, GraphTimer& timer, const Problem& problem)
      : gpu_(gpu), timer_(timer), cache_(problem.cache), plugin_(gpu, problem) {
    cuda::check(cuCtxGetCurrent(&context_));
  }

  ReferenceOutput set_reference(const Launch& launch, double timeout) override {
    plugin_.configure(launch);
    plugin_.check_kernels();
    NativeOutputs& outputs = outputs_.emplace(gpu_, plugin_.outputs());
    outputs.poison(plugin_.outputs());
    plugin_.reset();
    outputs.note_before(plugin_.outputs());
    const double microseconds = time_runs(1, timeout);
    ReferenceOutput summary = outputs.store_expected_outputs(plugin_.outputs());
    summary.microseconds = microseconds;
    return summary;
  }

  CheckedLaunch check(const Launch& launch, double timeout) override {
    plugin_.configure(launch);
    CheckedLaunch checked = plugin_.check_kernels();
    if (outputs_) outputs_->poison(plugin_.outputs());
    plugin_.reset();
    const Timeline timeline =
        trace(gpu_, [&] { start_runs(1); }, [&] { checked.microseconds = finish_runs(timeout); });
    if (const double late_us = unjoined_us(timeline); late_us > 0) {
      throw LaunchFailure(
          Status::launch_error,
          fmt::format("work went on for {:.0f} µs after the run's stream had finished; "
                      "join every other stream to it",
                      late_us));
    }
    if (outputs_) outputs_->compare(plugin_.outputs());
    paces_[launch].last_us = checked.microseconds;
    checked.profile = compute_profile(timeline);
    if (!checked.main_kernel) checked.main_kernel = find_longest_kernel(timeline);
    return checked;
  }

  void run_once(const Launch& launch, double timeout) override {
    plugin_.configure(launch);
    plugin_.reset();
    time_runs(1, timeout);
  }

  Sample sample(const Launch& launch, SampleSize /*size*/, double timeout) override {
    plugin_.configure(launch);
    plugin_.reset();
    if (cache_ == CacheMode::cold) {
      const double overhead = timer_.get_event_overhead();
      timer_.flush_l2();
      return {timer_.clamp_to_launch_overhead(time_runs(1, timeout) - overhead), "flush",
              enqueue_us_};
    }
    auto& [last_us, samples] = paces_[launch];
    const int runs = compute_launch_count(
        last_us, samples++ < first_samples ? first_samples_us : later_samples_us);
    const SamplePlan plan{.lead_in = last_us > self_warming_us ? 0 : 1 + runs / 8, .timed = runs};
    for (int run = 0; run < plan.lead_in; ++run) plugin_.enqueue();
    last_us = timer_.clamp_to_launch_overhead(time_runs(plan.timed, timeout) / plan.timed);
    return {last_us, "back_to_back", enqueue_us_};
  }

 private:
  struct Pace {
    double last_us = first_samples_us;
    int samples = 0;
  };
  void start_runs(int runs) {
    gpu_.record(start_);
    const auto begin = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) plugin_.enqueue();
    const auto end = std::chrono::steady_clock::now();
    gpu_.record(stop_);
    enqueue_us_ = std::chrono::duration<double, std::micro>(end - begin).count() / runs;
  }

  /// Includes work left running on any stream, so that such work cannot shorten the time.
  double finish_runs(double timeout) {
    const double on_stream = gpu_.microseconds_between(start_, stop_, timeout);
    // Recorded only now: while every stream's channel waits for such an event, the GPU switches
    // more slowly from a kernel to a copy.
    cuda::check(cuCtxRecordEvent(context_, all_done_.get()));
    gpu_.record(host_done_);
    const double with_all = gpu_.microseconds_between(start_, all_done_, timeout);
    const bool left_work =
        with_all > gpu_.microseconds_between(start_, host_done_, timeout) + gathering_us;
    const double microseconds = left_work ? with_all : on_stream;
    // A run that blocks inside its enqueue has ended before the waits above begin.
    if (microseconds > 1e6 * (timeout + grace_seconds)) {
      throw LaunchFailure(
          Status::timeout,
          fmt::format("it took {:.3g} s, over the timeout of {:g} s", microseconds / 1e6, timeout));
    }
    return microseconds;
  }

  double time_runs(int runs, double timeout) {
    start_runs(runs);
    return finish_runs(timeout);
  }

  Gpu& gpu_;
  GraphTimer& timer_;
  CacheMode cache_;
  CUcontext context_ = nullptr;
  RunningPlugin plugin_;
  std::optional<NativeOutputs> outputs_;
  Event start_ = make_event();
  Event stop_ = make_event();
  Event all_done_ = make_event();
  Event host_done_ = make_event();
  double enqueue_us_ = 0;
  std::map<Launch, Pace> paces_;
};

}  // namespace

std::unique_ptr<Executor> make_native_executor(Gpu& gpu, GraphTimer& timer,
                                               const Problem& problem) {
  return std::make_unique<NativeExecutor>(gpu, timer, problem);
}

}  // namespace cutune::cuda
