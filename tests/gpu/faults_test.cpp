#include "gpu/gpu.h"

namespace cutune::test {
namespace {

using Faults = Gpu;

constexpr const char* ten_variants =
    R"j("variables": {"n": 4096}, "threads": ["n"], "parameters": {"block_x": [256], "V": "range(10)"})j";

TEST_F(Faults, AVariantThatTrapsOnItsFifthLaunchIsCrashedAndNineAreTimed) {
  // A warm sample launches many times on the same buffer, which is how the kernel can count.
  const Json result = tune(
                          "__global__ void k(int* launches) { if (++launches[0] == 5 && V == 3) "
                          "__trap(); launches[1] = V / 10; }",
                          R"j("grid": [1], "block": [1], "parameters": {"V": "range(10)"},
                              "arguments": [{"count": 2, "fill": 0}])j",
                          {"--cache", "warm"})
                          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok ok ok crashed ok ok ok ok ok ok");
}

TEST_F(Faults, AnIllegalAccessAFailedAssertionAndAnOverrunEachCostOneTrial) {
  const Json result = tune(R"(__global__ void k(float* out, int n) {
                                if (V == 2) *(volatile int*)8 = 0;
                                if (V == 4) spin(5000000000LL);
                                if (V == 5) assert(n < 0);
                                if (INDEX < n) out[INDEX] = 1 + V * 1e-7f;
                              })",
                           ten_variants, {"--timeout", "300ms"})
                          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok ok crashed ok timeout crashed ok ok ok ok");
  EXPECT_FALSE(trial_with(result, R"("V": 4)").contains("time_us"));
}

TEST_F(Faults, WhereAFifthOfASweepCrashesOrOverrunsExactlyThoseAreBlamed) {
  const Json report =
      tune(
          R"(__global__ void k(int* out, int n, int v) {
                                if (v % 15 == 4) *(volatile int*)8 = 0;
                                if (v % 15 == 9 && INDEX == 0) spin(3000000000LL);
                                if (v % 15 == 14) __trap();
                                if (INDEX < n) out[INDEX] = -1;
                              })",
          R"j("variables": {"n": 4096}, "threads": ["n"], "parameters": {"block_x": [256], "v": "range(30)"})j",
          {"--timeout", "100ms", "--set", "n=4096,8192"})
          .json();
  ASSERT_EQ(report["results"].size(), 2U);
  const std::string fifteen = "ok ok ok ok crashed ok ok ok ok timeout ok ok ok ok crashed";
  for (const Json& result : report["results"])
    EXPECT_EQ(statuses_by(result, "v"), fmt::format("{0} {0}", fifteen));
}

TEST_F(Faults, TheDefaultTimeoutFollowsTheBaseline) {
  const Json result =
      tune("__global__ void k(int* out) { spin(V * 8000000000LL); *out = -1; }",
           R"("grid": [1], "block": [1], "parameters": {"V": [0, 1]}, "arguments": [{"count": 1}])")
          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok timeout");
}

TEST_F(Faults, ALaunchThatTheDriverRejectsNeverWins) {
  // Far more stack for each thread than the GPU has memory for.
  const Json result = tune(R"(__global__ void k(int* out, int n) {
                                volatile int stack[V == 1 ? 131000 : 1];
                                stack[n - 4096] = 7;
                                if (V != 1) spin(10000);
                                if (INDEX < n) out[INDEX] = stack[n - 4096];
                              })",
                           ten_variants, {"--param", "V=0,1,2"})
                          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok launch_error ok");
}

TEST_F(Faults, JsonStillParsesWhenAKernelPrints) {
  const Outcome outcome = tune(R"(__global__ void k(int* out, int n) {
                                    if (INDEX == 0) printf("}{ not json\n");
                                    if (INDEX < n) out[INDEX] = -1;
                                  })",
                               ten_variants);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(count_status(outcome.result(), "ok"), 10);
}

TEST_F(Faults, BuffersLargerThanTheGpuAreRejectedWithBothSizes) {
  const std::int64_t memory = device()["memory_bytes"];
  const Outcome outcome = cutune({"--kernel", "saxpy", "--set", fmt::format("n={}", memory / 7)});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_TRUE(contains(outcome.err, fmt::format("the buffers need {:.1f} GB, but",
                                                8e-9 * static_cast<double>(memory) / 7)));
  EXPECT_TRUE(contains(outcome.err, "GB free"));
}

TEST_F(Faults, BuffersThatFillMostOfTheGpuAreTunedAndVerified) {
  const std::int64_t memory = device()["memory_bytes"];
  const Json result = cutune({"--kernel", "saxpy", "--set", fmt::format("n={}", memory / 10),
                              "--param", "block_x=256,512", "--json"})
                          .result();
  EXPECT_EQ(count_status(result, "ok"), 2);
  EXPECT_EQ(result["verification"], "reference");
  EXPECT_EQ(result["best"]["timing_method"], "flush");
  EXPECT_LT(result["best"]["share_of_peak_bandwidth"], 1.0);
}

TEST_F(Faults, NoWorkerStaysBehindWhenCutuneIsKilledDuringAKernel) {
  write("slow.cu",
        "__global__ void k(int* out) { const long long t = clock64(); while (clock64() - t < 8e9) "
        "{} *out = -1; }");
  const Outcome outcome = shell(R"sh("$0" slow.cu --grid 1 --block 1 --arg out=1 & sleep 1.5
      children=$(cat /proc/$!/task/*/children); kill -9 $!; sleep 1
      for child in $children; do echo child; grep -s '^State:.[RSD]' /proc/$child/status; done)sh");
  EXPECT_TRUE(contains(outcome.out, "child"));
  EXPECT_FALSE(contains(outcome.out, "State"));
}

TEST_F(Faults, ASweepOutlivesTheKillingOfItsWorkerAndResumesAfterItsOwn) {
  tune("__global__ void k(int* out, int v) { spin(5000000); *out = -1; }",
       R"j("grid": [1], "block": [1], "parameters": {"v": "range(150)"},
          "arguments": [{"count": 1}, {"value": "v"}])j",
       {"--budget", "1"});
  // Once the baseline is in the journal, the worker is amid the first batch.
  const std::string start = R"sh(rm -f journal; "$0" job.json --journal journal --json & cutune=$!
      wait_for_lines() { until [ "$(cat journal | wc -l)" -ge "$1" ] || ! kill -0 $cutune; do sleep 0.01; done; }
      )sh";
  for (const char* signal : {"KILL", "TERM"}) {
    const Outcome outcome = shell(start + R"sh(wait_for_lines 1; sleep 0.2
        for child in $(cat /proc/$cutune/task/*/children); do
          grep -qx cutune-worker /proc/$child/comm && kill -"$1" $child && worker=$child
        done
        wait $cutune && [ -n "$worker" ])sh",
                                  {signal});
    EXPECT_EQ(outcome.exit_code, 0) << signal << outcome.err;
    EXPECT_EQ(count_status(outcome.result(), "ok"), 150) << signal;
  }
  shell(start + "wait_for_lines 60; kill -9 $cutune");
  const Json resumed = cutune({"job.json", "--journal", "journal", "--resume", "--json"}).result();
  EXPECT_EQ(count_status(resumed, "ok"), 150);
  const auto old = std::ranges::count_if(
      resumed["trials"], [](const Json& trial) { return trial.value("resumed", false); });
  EXPECT_GT(old, 20);
  EXPECT_LT(old, 150);
}

TEST_F(Faults, TheReportNamesTheGpuThatCudaVisibleDevicesLeaves) {
  const Json last = cutune({"devices", "--json"}).json()["devices"].back();
  environment["CUDA_VISIBLE_DEVICES"] = last["uuid"];
  EXPECT_EQ(cutune({"saxpy", "--set", "n=1000", "--json"}).result()["device"]["uuid"],
            last["uuid"]);
  EXPECT_EQ(cutune({"saxpy", "--device", "1"}).exit_code, 3);
  environment["CUDA_VISIBLE_DEVICES"] = "-1";
  const Outcome none = cutune({"saxpy"});
  EXPECT_EQ(none.exit_code, 3);
  EXPECT_TRUE(contains(none.err, "cutune analyze --kernel saxpy"));
}

}  // namespace
}  // namespace cutune::test
