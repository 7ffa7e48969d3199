// A worker that takes any launch and runs none, for the manual's kernels: the scripted worker reads
// its orders from a kernel's arguments. It is never installed.
#include <cstdlib>

#include "device/worker/serve.h"

namespace cutune::test {
namespace {

class IdleDevice final : public Device {
 public:
  std::vector<DeviceInfo> list() override {
    DeviceInfo gpu{.name = "Scripted GPU",
                   .uuid = "GPU-0",
                   .clock_mhz = mhz,
                   .peak_gb_per_s = 1000,
                   .limits = get_architecture_limits("sm_90")};
    gpu.limits.sm_count = 10;
    return {gpu};
  }

  void open(const DeviceInfo&) override {}
  void prepare(const Problem& problem) override { reach_.assign(problem.buffers.size(), 1); }
  void load(const CompiledKernel&) override {}
  void unload(const std::string&) override {}
  ReferenceOutput probe_capture(const Launch& launch, double timeout) override {
    return set_reference(launch, timeout);
  }
  void add_integer_input_reference() override {}
  device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& request,
                                            double) override {
    device::EquivalenceReply reply;
    for (const device::LaunchUnderTest& candidate : request.candidates)
      reply.candidates.push_back({"", std::string(candidate.instrumented.coverage_point_count, 1)});
    return reply;
  }
  void run_once(const Launch&, double) override {}

  ReferenceOutput set_reference(const Launch& launch, double) override {
    return {.microseconds = get_time(launch), .changed_a_buffer = true, .reach = reach_};
  }
  CheckedLaunch check(const Launch& launch, double) override { return {get_time(launch)}; }
  Sample sample(const Launch& launch, SampleSize, double) override {
    return {get_time(launch), "rotation"};
  }
  ClockReading read_clock(double) override { return {mhz}; }

 private:
  static constexpr double mhz = 1000;
  static double get_time(const Launch& launch) {
    return 100 + static_cast<double>(std::abs(volume(launch.shape.block) - 192));
  }

  std::vector<double> reach_;
};

}  // namespace
}  // namespace cutune::test

int main() {
  cutune::test::IdleDevice device;
  cutune::serve(device);
}
