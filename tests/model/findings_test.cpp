// Each finding fires for one change to a launch that has none.
#include "tuning/findings.h"

#include "device/api/timeline.h"
#include "support/expect.h"
#include "tuning/warnings.h"

namespace cutune::test {
namespace {

class Findings : public testing::Test {
 protected:
  Findings() {
    result.device = {
        .l2_bytes = 50'000'000, .peak_gb_per_s = 1000, .limits = get_architecture_limits("sm_90")};
    result.device.limits.sm_count = 100;
    result.timed = true;
    result.best = 0;
    result.trials.reserve(8);
    add(256, 100);
  }

  Trial& best() { return result.trials.front(); }

  void add(std::int64_t block, double microseconds) {
    result.trials.push_back({.parameters = {{"block_x", {block}}},
                             .shape = {.block = {block, 1, 1}, .grid = {80'000, 1, 1}},
                             .status = Status::ok,
                             .resources = KernelResources{.registers = 32},
                             .timing = Timing{{microseconds, microseconds, microseconds}}});
  }

  /// The one finding, as "kind: message"; "" for none.
  std::string found() {
    for (Trial& trial : result.trials)
      trial.occupancy = compute_occupancy(trial.shape, *trial.resources, result.device.limits);
    const std::vector<Finding> findings = compute_findings(result, warm);
    EXPECT_LE(findings.size(), 1);
    return findings.empty() ? "" : findings.front().kind + ": " + findings.front().message;
  }

  Result result;
  WarmTimes warm;
};

TEST_F(Findings, AFailedRunWhoseBlockIsUnknownDoesNotShowThatTheKernelNeedsItsOwn) {
  result.trials.push_back({.status = Status::wrong_output});
  add_trial_warnings(result, true);
  EXPECT_TRUE(result.warnings.empty());
  result.trials.back().resources.emplace();
  add_trial_warnings(result, true);
  ASSERT_EQ(result.warnings.size(), 1);
  EXPECT_EQ(result.warnings.front().kind, "needs_its_block");
}

TEST_F(Findings, AGridTooSmallToFillTheGpu) {
  best().shape.grid[0] = 400;
  EXPECT_EQ(found(), "");
  best().shape.grid[0] = 16;
  EXPECT_TRUE(
      contains(found(), "small_grid: The best starts 4096 threads in 16 blocks, 2% of the 204800"));
}

TEST_F(Findings, AMostlyEmptyLastWave) {
  for (const int blocks : {800, 1590, 8001}) {
    best().shape.grid[0] = blocks;
    EXPECT_EQ(found(), "") << blocks;
  }
  best().shape.grid[0] = 880;
  EXPECT_TRUE(contains(found(), "last_wave: The best runs in 1.10 waves of 800 blocks"));
}

TEST_F(Findings, OccupancyLimitedByRegistersAndHowManyFewerReachTheNextStep) {
  best().resources->registers = 40;
  EXPECT_EQ(found(), "");
  best().resources->registers = 70;
  EXPECT_TRUE(contains(found(),
                       "occupancy_registers: The best has 38% occupancy, limited by 70 registers a "
                       "thread; 6 fewer would give 50%"));
}

TEST_F(Findings, OccupancyLimitedBySharedMemoryAndHowMuchLessReachesTheNextStep) {
  best().shape.shared_bytes = 20'000;
  EXPECT_EQ(found(), "");
  // Three blocks have a third of 228 KiB each, less the 1 KiB that the driver takes.
  best().shape.shared_bytes = 80'000;
  EXPECT_TRUE(contains(
      found(),
      "25% occupancy, limited by 80000 bytes of shared memory a block; 3200 fewer would give 38%"));
}

TEST_F(Findings, Spills) {
  best().resources->stack_bytes = 64;
  EXPECT_EQ(found(), "");
  best().resources->spill_store_bytes = 48;
  EXPECT_TRUE(contains(found(), "spills: The best spills 48 bytes"));
}

TEST_F(Findings, AlreadyAtTheBandwidthOfTheMemoryButNotOfTheCache) {
  best().bytes = 60e6;
  EXPECT_EQ(found(), "");
  best().bytes = 90e6;
  EXPECT_TRUE(contains(found(), "memory_bound: The best moves 90% of the memory's peak"));
  result.cache = CacheMode::warm;
  EXPECT_EQ(found(), "");
}

TEST_F(Findings, SoShortThatLaunchingDominates) {
  best().timing->microseconds.value = 8;
  EXPECT_EQ(found(), "");
  best().profile = RunProfile{.kernels = 4, .streams = 1};
  EXPECT_TRUE(contains(found(), "launch_bound: The best takes 2.00 µs a launch"));
}

TEST_F(Findings, TheBlockSizeMakesNoDifference) {
  add(128, 101);
  add(512, 101);
  EXPECT_EQ(found(), "");
  add(1024, 102);
  EXPECT_TRUE(contains(found(), "block_size_irrelevant: All 4 blocks are within 2.0%"));
  add(32, 150);
  EXPECT_EQ(found(), "");
}

TEST_F(Findings, OneKernelFillsTheGpuSoStreamsCannotOverlap) {
  best().profile = RunProfile{.kernels = 8, .streams = 8, .max_concurrent_count = 2};
  EXPECT_TRUE(contains(found(),
                       "streams_cannot_overlap: The best uses 8 streams, but one kernel alone "
                       "fills the GPU 100.0 times"));
  best().shape.grid[0] = 50;
  EXPECT_EQ(found(), "");
}

TEST_F(Findings, ALaunchNearTheWatchdogButNotALongRunOfShortOnes) {
  best().timing->microseconds.value = 1.5e6;
  EXPECT_TRUE(contains(found(), "watchdog: The best has a launch of 1.5 s"));
  best().profile = RunProfile{.kernels = 100, .streams = 1, .longest_launch_us = 15'000};
  EXPECT_EQ(found(), "");
}

TEST_F(Findings, AnotherWinnerWithAWarmCache) {
  add(512, 110);
  warm = {8e6, {{0, 50}, {1, 49.5}}};
  EXPECT_EQ(found(), "");
  warm.microseconds[1] = 40;
  EXPECT_TRUE(contains(found(), "with a warm cache block_x=512 is 25% faster"));
}

TEST_F(Findings, AFaultOfTheBaselineAloneIsToldOfTheBaseline) {
  add(512, 50);
  result.best = 1;
  result.trials.front().shape.grid[0] = 1;
  EXPECT_TRUE(contains(found(), "small_grid: The baseline starts"));
}

TEST(Timeline, CountsOverlappingKernelsAndFindsWorkLeftRunning) {
  const MainKernel kernel{.resources = {.registers = 9}};
  Timeline timeline{{{0, 10'000, 1, MainKernel{}},
                     {9000, 30'000, 2, kernel},
                     {20'000, 25'000, 3, MainKernel{}},
                     {0, 50'000, 4}},
                    50'000};
  const RunProfile profile = compute_profile(timeline);
  EXPECT_EQ(profile.kernels, 3);
  EXPECT_EQ(profile.streams, 3);
  EXPECT_EQ(profile.max_concurrent_count, 2);
  EXPECT_EQ(profile.longest_launch_us, 21);
  EXPECT_EQ(find_longest_kernel(timeline)->resources.registers, 9);
  EXPECT_EQ(unjoined_us(timeline), 0);
  timeline.stream_done_ns = 30'000;
  EXPECT_EQ(unjoined_us(timeline), 20);
}

}  // namespace
}  // namespace cutune::test
