// A captured kernel's other launches, which a recommended block must be right for too.
#include "capture/replay.h"
#include "inject/capture/launch_list.h"

namespace cutune::test {
namespace {

class ProgramLaunches : public Replay {
 protected:
  static capture::DistinctLaunch make_launch(std::int64_t grid, int n, Act act = Act::fine) {
    return {
        .shape = {.block = {32, 1, 1}, .grid = {grid, 1, 1}},
        .arguments = {packed(capture::pointer_placeholder), packed(5.0F), packed(act), packed(n)},
        .count = 5};
  }

  /// Gives the trial with a block of 64. The recorded launch is `make_launch(64, 7)`.
  Json tune_with(const std::string& body, std::vector<capture::DistinctLaunch> launches,
                 bool lists_every_launch = true) {
    write("k.cu", R"(extern "C" __global__ void k(float* out, float value, int, int n) {
                       const int i = blockIdx.x * blockDim.x + threadIdx.x;)" +
                      body + "}");
    Kernel captured = kernel("k", {32, 1, 1}, {64, 1, 1});
    captured.distinct_launches = std::move(launches);
    captured.distinct_launches.push_back(make_launch(64, 7));
    captured.lists_every_launch = lists_every_launch;
    if (!body.empty()) captured.recording->ptx = "ptx";
    save({captured});
    EXPECT_EQ(shell("nvcc -ptx -w -arch=sm_90 k.cu -o caps/data/ptx").exit_code, 0);
    result = run("tune", {"--param", "block_x=64"}).result();
    return trial_with(result, R"("block_x": 64)");
  }

  Json result;
};

constexpr const char* unguarded = "out[i] = value;";
constexpr const char* with_shuffle = "if (i < n) out[i] = __shfl_xor_sync(~0u, value, 1);";

TEST_F(ProgramLaunches, AProofCoversEachLaunchAndTheResultNamesThem) {
  EXPECT_EQ(tune_with(unguarded, {make_launch(2, 9, Act::fails_test)})["equivalence"], "proved");
  ASSERT_EQ(result["holds_for"].size(), 2U);
  EXPECT_EQ(result["holds_for"][0]["grid"][0], 2);
  EXPECT_TRUE(contains(result["holds_for"][0]["arguments"].dump(), "arg3=0x9"));
}

TEST_F(ProgramLaunches, ABlockThatFailsAtAnotherLaunchIsNotRecommended) {
  // One block of 32 threads would become one of 64, so this launch has no proof.
  const Json trial = tune_with(unguarded, {make_launch(1, 9, Act::fails_test)});
  EXPECT_TRUE(contains(trial.value("size_limit", ""), "fails at the program's launch with grid 1"));
  EXPECT_FALSE(trial.contains("equivalence"));
  EXPECT_EQ(result["best"]["block"][0], 32);
}

TEST_F(ProgramLaunches, AnArgumentMayVaryOnlyIfItIsData) {
  capture::DistinctLaunch varying = make_launch(64, 7);
  varying.varying_bytes = {packed(std::int64_t{0}), packed(-1), packed(0), packed(0)};
  EXPECT_EQ(tune_with(with_shuffle, {varying})["equivalence"], "tested");
  std::swap(varying.varying_bytes[1], varying.varying_bytes[3]);
  EXPECT_TRUE(contains(tune_with(with_shuffle, {varying}).value("unverified", ""), "vary"));
}

TEST_F(ProgramLaunches, NothingIsRecommendedWithoutTheWholeListOrThePtx) {
  EXPECT_TRUE(contains(tune_with(unguarded, {}, false).value("unverified", ""), "does not list"));
  EXPECT_TRUE(contains(tune_with("", {}).value("unverified", ""), "holds no PTX"));
  EXPECT_EQ(result["best"]["block"][0], 32);
}

TEST(LaunchList, MarksTheBytesOfAStepNumberInsteadOfGrowing) {
  inject::LaunchList list;
  std::int64_t remaining_bytes = 1 << 20;
  const LaunchShape shape{.block = {32, 1, 1}};
  for (int step = 0; step < 10'000; ++step)
    list.add_launch(shape, {packed(7), packed(step)}, remaining_bytes);
  list.add_run(shape.block, shape.grid, remaining_bytes);
  ASSERT_EQ(list.get_launches().size(), 64U);
  EXPECT_EQ(list.get_launches().back().count, 10'000 - 63);
  EXPECT_EQ(list.get_launches().back().varying_bytes, Words({packed(0), packed(0xffff)}));
  EXPECT_TRUE(list.is_complete());

  for (std::int64_t grid = 2; grid < 1000; ++grid)
    list.add_run(shape.block, {grid, 1, 1}, remaining_bytes);
  EXPECT_EQ(list.get_launches().size(), capture::max_distinct_launch_count);
  EXPECT_FALSE(list.is_complete());
}

}  // namespace
}  // namespace cutune::test
