// Which launches may be recommended, and what the report says about the evidence.
#include "scripted/scripted.h"

namespace cutune::test {
namespace {

using Equivalence = Scripted;

std::string get_reason(const Json& result, int block, const char* key = "reason") {
  return trial_with(result, fmt::format(R"("block_x": {})", block)).value(key, "");
}

TEST_F(Equivalence, TheFastestLaunchesThatFailTheirTestAreRejectedWithTheCause) {
  const Json result = tune(best_at_192, "fails_test if block_x < 256 else fine").result();
  EXPECT_EQ(result["best"]["block"][0], 256);
  // The slow ones too, since their outputs are no evidence now.
  EXPECT_EQ(count_status(result, "wrong_output"), 7U);
  EXPECT_TRUE(contains(get_reason(result, 192), "race on shared memory"));
  EXPECT_FALSE(trial_with(result, R"("block_x": 192)").contains("time_us"));
}

TEST_F(Equivalence, ARejectionSurvivesAResume) {
  const std::string act = "fails_test if block_x == 192 else fine";
  tune(best_at_192, act, {"--journal", "journal"});
  const Json result = tune(best_at_192, act, {"--journal", "journal", "--resume"}).result();
  EXPECT_NE(result["best"]["block"][0], 192);
  EXPECT_TRUE(contains(get_reason(result, 192), "race on shared memory"));
}

TEST_F(Equivalence, ACrashInATestIsBlamedOnItsLaunchAlone) {
  const Json result = tune("100 if block_x in (160, 192, 224) else 200",
                           "crashes_in_test if block_x == 192 else fine")
                          .result();
  EXPECT_EQ(count_status(result, "crashed"), 1U);
  EXPECT_EQ(result["equivalence"], "tested");
  EXPECT_TRUE(contains(get_reason(result, 192), "on generated inputs"));
  EXPECT_EQ(result["ties"].size(), 1U);
}

TEST_F(Equivalence, EveryTieHasEvidence) {
  const Json result = tune("100 if block_x != 256 else 200").result();
  EXPECT_GE(result["ties"].size(), 5U);
  for (const Json& tie : result["ties"]) EXPECT_TRUE(tie.contains("equivalence")) << tie;
}

TEST_F(Equivalence, AKernelOfIndependentThreadsIsProvedWithoutATest) {
  const Json result = run_job("tune", R"(__global__ void k(float* out, float, int, int n) {
                                           const int i = blockIdx.x * blockDim.x + threadIdx.x;
                                           if (i < n) out[i] = i;
                                         })",
                              job("100", "fails_test"))
                          .result();
  EXPECT_EQ(result["equivalence"], "proved");
  EXPECT_EQ(count_status(result, "ok"), 32U);
  EXPECT_FALSE(contains(read("worker.log"), "test"));
}

TEST_F(Equivalence, TheBaselinesBlockStaysWhereCodeThatSeesTheBlockNeverRan) {
  const Outcome outcome = run_job("tune", R"(__global__ void k(float* out, float, int, int n) {
                                               if (out[0] == 7) atomicAdd(&out[blockIdx.x], 1);
                                             })",
                                  job(best_at_192, "runs_only_first_block"), {"-o", "report.json"});
  const Json result = outcome.result();
  EXPECT_EQ(result["best"]["block"][0], 256);
  EXPECT_TRUE(result["ties"].empty());
  EXPECT_TRUE(contains(get_reason(result, 192, "unverified"), "never ran in any check"));
  EXPECT_TRUE(has_warning(result, "unverified_faster"));
  EXPECT_TRUE(contains(cutune({"report", "report.json"}).out, "could not be verified"));
}

TEST_F(Equivalence, AnInstructionThatTheCheckerCannotFollowKeepsTheBaseline) {
  const Json result = run_job("tune", R"(__global__ void k(float* out, float, int, int n) {
                                           (*reinterpret_cast<void (**)()>(out))();
                                         })",
                              job(best_at_192, "fine"))
                          .result();
  EXPECT_EQ(result["best"]["block"][0], 256);
  EXPECT_TRUE(contains(get_reason(result, 192, "unverified"), "does not support its instruction"));
}

TEST_F(Equivalence, ABaselineThatNeedsAnAlignedSizeGetsASecondAlignedOne) {
  const Json result =
      tune(best_at_192, "trap if n % 8 != 0 else wrong if n % 16 != 0 and block_x == 192 else fine")
          .result();
  EXPECT_EQ(result["size_rules"]["multiples"], Json({{"n", 8}}));
  EXPECT_EQ(result["also_verified_at"]["n"], 8 * 509);
  EXPECT_TRUE(contains(get_reason(result, 192, "size_limit"), "fails at n=4072"));
  EXPECT_FALSE(has_warning(result, "one_size_only"));
}

TEST_F(Equivalence, ATestedLaunchHoldsOnlyAsFarAsItPassed) {
  const Json best =
      tune(best_at_192, "fails_test if n > 4096 and block_x == 192 else fine").result()["best"];
  EXPECT_EQ(best["block"][0], 192);
  EXPECT_EQ(best["verified_range"], Json::parse(R"({"min": {"n": 127}, "max": {"n": 4096}})"));
}

TEST_F(Equivalence, AVariantThatWritesAnotherDeviceVariableIsRejectedUntilItIsListed) {
  const std::string source = R"(__global__ void k(float* out, float, int, int n) {
                                  static int ticket;
                                  if (COUNTS) atomicAdd(&ticket, 1);
                                })";
  const std::string modes =
      job("100", "fine") + R"(, "parameters": {"block_x": [256], "COUNTS": [0, 1]})";
  const Json result = run_job("tune", source, modes).result();
  EXPECT_EQ(statuses_by(result, "COUNTS"), "ok illegal");
  EXPECT_TRUE(contains(result["trials"].back()["reason"].dump(), "__device__ variable ticket"));
  const std::string listed = R"(, "symbols": [{"name": "ticket", "compare": "none"}])";
  EXPECT_EQ(statuses_by(run_job("tune", source, modes + listed).result(), "COUNTS"), "ok ok");
}

}  // namespace
}  // namespace cutune::test
