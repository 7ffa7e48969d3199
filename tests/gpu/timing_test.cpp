// These hold the GPU's measured times to each other and to what a kernel is built to take. None
// depends on how fast the machine is.
#include "gpu/gpu.h"

namespace cutune::test {
namespace {

using Timing = Gpu;

TEST_F(Timing, AKernelThatSpinsForAKnownTimeReadsAsThatTime) {
  for (const char* cache : {"cold", "warm"}) {
    const Json result =
        tune("__global__ void k(int* out, int us) { spin(1000LL * us); *out = -1; }",
             R"("grid": [1], "block": [1], "parameters": {"US": [50, 150, 3000]},
                                "arguments": [{"count": 1}, {"value": "US"}])",
             {"--cache", cache})
            .result();
    for (const Json& trial : result["trials"]) {
      const double spun = trial["parameters"]["US"];
      EXPECT_GT(median_us(trial), spun - 1) << cache;
      EXPECT_LT(median_us(trial), spun + 3) << cache;
    }
  }
}

TEST_F(Timing, ACarveOutHoldsInTheGraphThatIsTimed) {
  // One thread walks over 64 KB, which L1 holds only if shared memory leaves it the room.
  const Json result = tune(R"(__global__ void k(int* out, const int* zeros) {
                                __shared__ volatile int last;
                                int at = 0;
                                for (int step = 0; step < 20000; ++step) at = (at + 32 + __ldca(zeros + at)) % 16384;
                                last = at + 1;
                                *out = last;
                              })",
                           R"("grid": [1], "block": [1], "parameters": {"carveout": [0, 100]},
                              "arguments": [{"count": 1}, {"count": 16384, "fill": 0}])")
                          .result();
  EXPECT_GT(median_us(trial_with(result, R"("carveout": 100)")),
            1.5 * median_us(trial_with(result, R"("carveout": 0)")));
}

TEST_F(Timing, ALaunchTimedFirstAfterIdlingAgreesWithItselfTimedLast) {
  const Json result =
      tune(R"(__global__ void k(float* x, int unused) {
                                float v = x[INDEX];
                                for (int j = 0; j < 4000; ++j) v = v * 0.999f + 0.001f;
                                x[INDEX] = v;
                              })",
           R"j("threads": ["2**19"], "parameters": {"block_x": [256], "TURN": "range(100)"},
                              "arguments": [{}, {"value": "TURN"}])j")
          .result();
  const double first = median_us(trial_with(result, R"("TURN": 0)"));
  EXPECT_NEAR(median_us(trial_with(result, R"("TURN": 99)")), first, 0.02 * first);
}

TEST_F(Timing, TheRankingDoesNotDependOnWhetherThePowerHungryVariantComesFirst) {
  for (const char* order : {"HUNGRY=1,0", "HUNGRY=0,1"}) {
    const Json result = tune(R"(__global__ void k(float* x) {
                                  const long long start = clock64();
                                  float v = x[INDEX];
                                  while (clock64() - start < (HUNGRY ? 2000000 : 2100000)) {
                                    if (HUNGRY) for (int j = 0; j < 64; ++j) v = v * v - 1.9f; else __nanosleep(200);
                                  }
                                  x[INDEX] = v == 5;
                                })",
                             R"("threads": ["1024 * sm_count"], "parameters": {"block_x": [1024]})",
                             {"--param", order})
                            .result();
    EXPECT_EQ(result["best"]["parameters"]["HUNGRY"], 1) << order;
  }
}

TEST_F(Timing, AColdCopyStaysUnderThePeakOfTheMemory) {
  const Json result = tune(
                          "__global__ void k(float4* out, const float4* in, int n) { if (INDEX < "
                          "n) out[INDEX] = in[INDEX]; }",
                          R"("variables": {"n": "2**20"}, "threads": ["n"], "bytes": "32 * n")")
                          .result();
  EXPECT_EQ(result["cache"], "cold");
  EXPECT_EQ(result["best"]["timing_method"], "rotation");
  EXPECT_LT(result["best"]["share_of_peak_bandwidth"], 1.0);
  EXPECT_GT(result["best"]["share_of_peak_bandwidth"], 0.3);
}

TEST_F(Timing, AnEmptyKernelHasASmallPositiveTime) {
  for (const char* cache : {"cold", "warm"}) {
    const Json result =
        tune("__global__ void k() {}", R"("grid": [1])", {"--cache", cache}).result();
    ASSERT_EQ(count_status(result, "ok"), 32);
    for (const Json& trial : result["trials"]) {
      EXPECT_GT(trial["time_us"]["low"], 0);
      EXPECT_LT(median_us(trial), 4);
    }
  }
}

TEST_F(Timing, EveryColdLaunchSeesTheOriginalInputInBuffersAndInDeviceVariables) {
  const std::string job = R"("grid": [1], "block": [1], "arguments": [{"count": 1, "fill": 0}])";
  const std::string in_buffer =
      "__global__ void k(int* found) { if (!*found) spin(40000); *found = 1; }";
  EXPECT_GT(median_us(tune(in_buffer, job).result()["best"]), 39);
  EXPECT_LT(median_us(tune(in_buffer, job, {"--cache", "warm"}).result()["best"]), 10);
  const Json in_variable = tune(
                               "__global__ void k(int* out) { static int found; if (!found) "
                               "spin(40000); *out = ++found; }",
                               job)
                               .result();
  EXPECT_EQ(in_variable["best"]["timing_method"], "flush");
  EXPECT_NEAR(median_us(in_variable["best"]), 42, 3);
}

TEST_F(Timing, ARunEndsAndSaysSoWhenAnotherProcessSharesTheGpu) {
  write("hog.cu", R"(__global__ void k(int* out) {
                       const long long start = clock64();
                       while (clock64() - start < 600000000) {}
                       *out = -1;
                     })");
  const Outcome outcome = shell(R"("$0" hog.cu --grid 1 --block 1 --arg out=1 >/dev/null 2>&1 &
                                   sleep 1; "$0" saxpy --set n=2**16 --param block_x=128,256 --json; kill $!; wait)");
  EXPECT_TRUE(has_warning(outcome.result(), "gpu_shared")) << outcome.err;
  EXPECT_EQ(count_status(outcome.result(), "ok"), 2);
}

TEST_F(Timing, TheCheckOfALongLaunchAlsoTimesIt) {
  const Json result =
      tune(
          "__global__ void k(int* out, int ms) { spin(ms * 1000000LL); *out = -1; }",
          R"("grid": [1], "block": [1], "parameters": {"ms": [25, 30, 40]}, "arguments": [{"count": 1}, {}])")
          .result();
  for (const int ms : {25, 30, 40})
    EXPECT_NEAR(median_us(trial_with(result, fmt::format(R"("ms": {})", ms))), 1000 * ms, 50);
  EXPECT_EQ(trial_with(result, R"("ms": 40)")["time_us"]["samples"], 2);
}

}  // namespace
}  // namespace cutune::test
