// A worker for tests with no GPU. Its Device does what each launch's arguments tell it to, and
// really dies and really hangs. It is built beside a copy of cutune, and never installed.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>

#include "device/worker/serve.h"
#include "scripted/script.h"
#include "support/error.h"

namespace cutune::test {
namespace {

template <typename T>
T argument(const Launch& launch, std::size_t index) {
  T value{};
  std::memcpy(&value, launch.arguments.at(index).bytes.data(), sizeof value);
  return value;
}

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

class ScriptedDevice final : public Device {
 public:
  std::vector<DeviceInfo> list() override {
    if (setting("SCRIPTED_GPU") == "none") throw UnavailableError("no usable GPU: there is none");
    DeviceInfo gpu{.name = "Scripted GPU",
                   .uuid = "GPU-0",
                   .clock_mhz = 1000,
                   .peak_gb_per_s = 1000,
                   .limits = get_architecture_limits("sm_90")};
    gpu.limits.sm_count = 10;
    gpu.driver = setting("SCRIPTED_DRIVER");
    std::vector<DeviceInfo> gpus{gpu};
    // Each letter is one more GPU: a twin of the first, or another model that is twice as slow.
    for (const char kind : setting("SCRIPTED_MORE_GPUS")) {
      gpu.index = static_cast<int>(gpus.size());
      gpu.uuid = fmt::format("GPU-{}", gpu.index);
      gpu.name = kind == 't' ? gpus.front().name : "Slow scripted GPU";
      gpus.push_back(gpu);
    }
    return gpus;
  }

  void open(const DeviceInfo& gpu) override {
    gpu_ = gpu;
    log("open");
  }
  void prepare(const Problem& problem) override {
    has_reference_ = false;
    seed_ = problem.seed;
  }
  void load(const CompiledKernel& kernel) override {
    log(fmt::format("load with {} symbols", kernel.symbols.size()));
    loaded_.insert(kernel.code_hash);
  }
  void unload(const std::string& code_hash) override { loaded_.erase(code_hash); }
  ReferenceOutput probe_capture(const Launch& launch, double timeout) override {
    if (setting("SCRIPTED_GPU") == "chokes_on_nudges")
      throw LaunchFailure(Status::crashed, "choked");
    return set_reference(launch, timeout);
  }
  void add_integer_input_reference() override {}

  ReferenceOutput set_reference(const Launch& launch, double) override {
    run(launch);
    has_reference_ = true;
    const bool writes_little = setting("SCRIPTED_GPU") == "writes_little";
    const auto act = argument<Act>(launch, 2);
    const bool keeps_end = act == Act::drops_tail || (act == Act::keeps_end_by_chance && seed_ < 3);
    const double reach = keeps_end ? 0.999 : 1;
    return {.microseconds = get_time(launch),
            .changed_a_buffer = true,
            .reach = {writes_little ? 0.03 : reach},
            .changed_numbers = writes_little ? 1 : 1e9};
  }

  CheckedLaunch check(const Launch& launch, double) override {
    if (run(launch) == Act::wrong && has_reference_) {
      throw LaunchFailure(Status::wrong_output, "out[0]: expected 1, got 2");
    }
    return {get_time(launch)};
  }

  device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& request,
                                            double) override {
    log("test");
    device::EquivalenceReply reply;
    // Instrumented code reports a trap and goes on.
    if (argument<Act>(request.baseline.launch, 2) == Act::trap) return {.baseline = {"it traps"}};
    for (const auto& [launch, instrumented, changes_arithmetic] : request.candidates) {
      if (!loaded_.contains(launch.code_hash) || !loaded_.contains(instrumented.code_hash))
        std::abort();
      const auto act = argument<Act>(launch, 2);
      if (act == Act::crashes_in_test) throw LaunchFailure(Status::crashed, "trapped");
      std::string coverage(instrumented.coverage_point_count,
                           act == Act::runs_only_first_block ? 0 : 1);
      coverage.front() = 1;
      reply.candidates.push_back({act == Act::fails_test ? "race on shared memory" : "", coverage});
    }
    return reply;
  }

  void run_once(const Launch& launch, double) override { run(launch); }

  Sample sample(const Launch& launch, SampleSize, double) override {
    log(fmt::format("sample {}", launch.shape.block[0]));
    log(fmt::format("on {}", gpu_.index));
    usleep(std::strtoul(setting("SCRIPTED_SAMPLE_US").c_str(), nullptr, 10));
    const bool lucky = run(launch) == Act::lucky_at_first && launches_[launch] <= 4;
    const double noise = std::uniform_real_distribution(0.999, 1.001)(random_);
    return {get_time(launch) * noise * (lucky ? 0.5 : 1), "rotation"};
  }

  ClockReading read_clock(double) override {
    const std::string state = setting("SCRIPTED_GPU");
    if (state == "drifting") mhz_ -= 10;
    return {state == "throttled" ? 500 : mhz_, state == "shared" ? 0.5 : 0};
  }

 private:
  double get_time(const Launch& launch) const {
    return argument<float>(launch, 1) * (gpu_.name.starts_with("Slow") ? 2.0 : 1.0);
  }

  static void log(const std::string& line) {
    std::ofstream("worker.log", std::ios::app) << line << '\n';
  }

  Act run(const Launch& launch) {
    if (!loaded_.contains(launch.code_hash)) std::abort();
    const auto act = argument<Act>(launch, 2);
    if (launched_blocks_.insert(launch.shape.block[0]).second)
      log(fmt::format("block {}", launch.shape.block[0]));
    const int launches = ++launches_[launch];
    if (act == Act::refused) throw LaunchFailure(Status::launch_error, "too many resources");
    if (act == Act::trap || (act == Act::trap_on_fifth && launches == 5)) {
      throw LaunchFailure(Status::crashed, "trapped");
    }
    if (act == Act::killed_once && std::filesystem::create_directory("killed")) std::raise(SIGKILL);
    if (act == Act::die) std::raise(SIGSEGV);
    if (act == Act::hang && std::filesystem::exists("hang_no_more")) return Act::fine;
    if (act == Act::hang) log(fmt::format("hang {}", getpid()));
    while (act == Act::hang) pause();
    return act;
  }

  DeviceInfo gpu_;
  std::set<std::string> loaded_;
  bool has_reference_ = false;
  std::uint64_t seed_ = 0;
  std::map<Launch, int> launches_;
  std::set<std::int64_t> launched_blocks_;
  std::mt19937 random_;
  double mhz_ = 1000;
};

}  // namespace
}  // namespace cutune::test

int main() {
  cutune::test::ScriptedDevice device;
  cutune::serve(device);
}
