#include <set>
#include <sstream>

#include "scripted/scripted.h"

namespace cutune::test {
namespace {

using Tuning = Scripted;

TEST_F(Tuning, TheReportNamesTheBestItsSpeedUpAndWhatTheOccupancyChoiceCosts) {
  const Outcome outcome = tune(best_at_192, "fine", {"--seed", "7"});
  const Json result = outcome.result();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.json()["format_version"], 1);
  EXPECT_EQ(count_status(result, "ok"), 32);
  EXPECT_EQ(result["best"]["block"], Json({192, 1, 1}));
  EXPECT_EQ(result["best"]["grid"], Json({22, 1, 1}));
  EXPECT_EQ(result["baseline"]["block"][0], 256);
  EXPECT_EQ(result["occupancy_choice"]["block"][0], 1024);
  EXPECT_NEAR(result["speedup"]["ratio"], 1.08, 0.003);
  EXPECT_LT(result["speedup"]["low"], result["speedup"]["high"]);
  EXPECT_NEAR(result["occupancy_choice_slowdown"]["ratio"], 2.04, 0.005);
  EXPECT_NEAR(result["best"]["gb_per_s"], 10, 0.02);
  EXPECT_NEAR(result["best"]["share_of_peak_bandwidth"], 0.01, 0.0001);
  EXPECT_EQ(result["keep_baseline"], false);
  EXPECT_EQ(result["ties"], Json::array());
  EXPECT_EQ(result["seed"], 7);
  EXPECT_EQ(result["cache"], "cold");
  EXPECT_EQ(result["also_verified_at"]["n"], 4001);
  EXPECT_EQ(result["source_hash"].get<std::string>().size(), 64);
}

TEST_F(Tuning, ClearLosersGetFewSamplesAndEveryIntervalHoldsItsMedian) {
  const Json result = tune(best_at_192).result();
  EXPECT_EQ(trial_with(result, R"("block_x": 800)")["time_us"]["samples"], 3);
  EXPECT_GE(result["best"]["time_us"]["samples"], 8);
  EXPECT_GE(result["baseline"]["time_us"]["samples"], 8);
  for (const Json& trial : result["trials"]) {
    EXPECT_LE(trial["time_us"]["low"], median_us(trial));
    EXPECT_GE(trial["time_us"]["high"], median_us(trial));
  }
}

TEST_F(Tuning, RoundsAreInterleavedInChangingOrder) {
  tune("100 + block_x");
  std::vector<std::string> samples;
  std::istringstream log(read("worker.log"));
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with("sample") && line != "sample 256") samples.push_back(line);
  }
  const std::vector first(samples.begin(), samples.begin() + 31);
  const std::vector second(samples.begin() + 31, samples.begin() + 62);
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), 31);
  EXPECT_TRUE(std::ranges::is_permutation(first, second));
  EXPECT_NE(first, second);
}

TEST_F(Tuning, CostlyLaunchesThatTieGetOneSmallFinalAndNoneOnResuming) {
  const auto count_confirmed = [](const Json& result) {
    return std::ranges::count_if(result["trials"],
                                 [](const Json& trial) { return trial["finalist"] == true; });
  };
  EXPECT_GE(count_confirmed(tune("1e5").result()), 6);
  const Json result = tune("1e6").result();
  // The leader, the baseline and the occupancy API's choice.
  EXPECT_LE(count_confirmed(result), 3);
  EXPECT_EQ(result["best"]["finalist"], true);
  EXPECT_EQ(result["keep_baseline"], true);

  write("worker.log", "");
  EXPECT_EQ(tune("1e6", "fine", {"--resume"}).result()["best"]["block"], result["best"]["block"]);
  EXPECT_FALSE(contains(read("worker.log"), "sample"));
}

TEST_F(Tuning, ACostlyLaunchThatWasLuckyAtFirstGivesWayToTheRealBest) {
  const Json result =
      tune("1e6 + 500 * abs(block_x - 192)", "lucky_at_first if block_x == 640 else fine").result();
  EXPECT_EQ(result["best"]["block"][0], 192);
  EXPECT_EQ(result["best"]["finalist"], true);
}

TEST_F(Tuning, ALaunchThatWasLuckyAtFirstLosesTheFinal) {
  const Json result = tune(best_at_192, "lucky_at_first if block_x == 512 else fine").result();
  EXPECT_EQ(result["best"]["block"][0], 192);
  EXPECT_NEAR(median_us(trial_with(result, R"("block_x": 512)")), 140, 0.2);
}

TEST_F(Tuning, WhereNothingBeatsTheBaselineItSaysToKeepIt) {
  const Json result = tune("100 if block_x <= 256 else 110").result();
  EXPECT_EQ(result["keep_baseline"], true);
  EXPECT_EQ(result["ties"].size(), 7);
  EXPECT_TRUE(contains(cutune({"job.json"}).out, "Keep what you have"));
}

TEST_F(Tuning, TheTableRanksLaunchesAndListsFailures) {
  tune(best_at_192, "wrong if block_x == 64 else fine");
  const std::string table = cutune({"job.json"}).out;
  EXPECT_TRUE(contains(table, "Scripted GPU  cold cache"));
  EXPECT_LT(table.find("\n  192 "), table.find("\n  256 "));
  EXPECT_TRUE(contains(table, "1 wrong_output:\n  block 64: out[0]: expected 1, got 2"));
  EXPECT_TRUE(contains(table, "Best: block 192, 1.0"));
  EXPECT_TRUE(contains(table, "31 of 32 timed and verified against the baseline"));
}

TEST_F(Tuning, AWrongLaunchNeverWinsUnlessCheckingIsTurnedOffAndThenTheReportSaysSo) {
  const std::string act = "wrong if block_x == 192 else fine";
  const Json checked = tune(best_at_192, act).result();
  EXPECT_NE(checked["best"]["block"][0], 192);
  EXPECT_FALSE(trial_with(checked, R"("block_x": 192)").contains("time_us"));
  const Json unchecked = tune(best_at_192, act, {"--no-verify"}).result();
  EXPECT_EQ(unchecked["best"]["block"][0], 192);
  EXPECT_EQ(unchecked["verification"], "none");
}

TEST_F(Tuning, LaunchesThatFailAtARaggedSizeGiveWayToTheFastestThatDoesNot) {
  const Json result = tune("100 + block_x", "wrong if n % 2 and block_x < 200 else fine").result();
  EXPECT_EQ(result["best"]["block"][0], 224);
  EXPECT_EQ(result["best"]["finalist"], true);
  EXPECT_TRUE(contains(trial_with(result, R"("block_x": 32)")["size_limit"].get<std::string>(),
                       "fails at n=4001"));
  EXPECT_TRUE(has_warning(result, "size_limited"));
}

TEST_F(Tuning, ALaunchThatIsOnlyIdenticalAtThisSizeIsNotRecommendedOnAnothersCheck) {
  const Json result =
      tune(best_at_192, "wrong if n % 2 and M else fine", {"--param", "M=0,1"}).result();
  EXPECT_EQ(result["best"]["parameters"]["M"], 0);
  EXPECT_EQ(result["ties"], Json::array());
}

TEST_F(Tuning, AnyNumberOfLaunchesMayBeWrongAtTheRaggedSizeBeforeOneIsRight) {
  const Json result =
      tune("1000 if M == 0 else 100 + M", "wrong if n % 2 and 0 < M < 130 else fine",
           {"--param", "block_x=256", "--param", "M=range(140)"})
          .result();
  EXPECT_EQ(result["best"]["parameters"]["M"], 130);
  const Json capped = tune("1000 if M == 0 else 100 + M", "trap if n % 2 and 0 < M < 130 else fine",
                           {"--param", "block_x=256", "--param", "M=range(140)"})
                          .result();
  EXPECT_TRUE(has_warning(capped, "unchecked_faster"));
}

TEST_F(Tuning, ALimitThatTheJobStatesIsPartOfTheRecommendation) {
  const Json result =
      tune("100 + block_x", "fine", {"--where", "block_x == 256 or n % block_x == 0"}).result();
  EXPECT_EQ(result["best"]["block"][0], 32);
  EXPECT_EQ(result["best"]["size_limit"], "only where block_x == 256 or n % block_x == 0");
}

TEST_F(Tuning, ABaselineThatIsRightAtThisSizeOnlyIsSaidToBe) {
  const Json result = tune(best_at_192, "trap if n != 4096 else fine").result();
  EXPECT_EQ(result["best"]["block"][0], 192);
  EXPECT_TRUE(has_warning(result, "one_size_only"));
  EXPECT_FALSE(result.contains("also_verified_at"));
}

TEST_F(Tuning, AnOutputWhoseEndStaysByChanceIsStillCheckedAtTheRaggedSize) {
  const std::string act = "fine if n % 2 == 0 else wrong if block_x == 192 else ";
  const Json result = tune(best_at_192, act + "keeps_end_by_chance", {"--seed", "0"}).result();
  EXPECT_NE(result["best"]["block"][0], 192);
  EXPECT_FALSE(has_warning(result, "one_size_only"));
  EXPECT_EQ(tune(best_at_192, act + "drops_tail").result()["size_rules"]["multiples"]["n"], 2);
}

TEST_F(Tuning, IdenticalCodeAndLaunchAreTimedOnce) {
  const Json result =
      tune(best_at_192, "fine", {"--param", "UNUSED=1,2,3", "--param", "block_x=256,512"}).result();
  const Json first = trial_with(result, R"("block_x": 512, "UNUSED": 1)");
  const Json third = trial_with(result, R"("block_x": 512, "UNUSED": 3)");
  EXPECT_EQ(third["time_us"], first["time_us"]);
  EXPECT_EQ(third["same_as"], first["parameters"]);
  EXPECT_EQ(shell("grep -c 'sample 512' worker.log").out, "11\n");
  EXPECT_TRUE(has_warning(result, "unused_parameter"));
}

TEST_F(Tuning, AListOfSizesGivesOneResultForEachFromOneWorker) {
  const Json results = tune("n / block_x", "fine", {"--set", "n=2**12,1e4"}).json()["results"];
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[1]["variables"]["n"].dump(), "10000");
  EXPECT_EQ(shell("grep -c open worker.log").out, "1\n");
}

TEST_F(Tuning, ABudgetIsSpentInFullEvenInASpaceOfATrillion) {
  Words flags{"--budget", "50"};
  for (const char* name : {"A", "B", "C", "D"})
    flags.insert(flags.end(), {"--param", fmt::format("{}=range(1000)", name)});
  const Json result = tune("1 + A + B + C + D", "fine", flags).result();
  EXPECT_EQ(count_status(result, "ok"), 50);
  EXPECT_EQ(result["whole_space"], false);
  EXPECT_TRUE(result["occupancy_choice"].is_null());
}

TEST_F(Tuning, TheSpaceIsWholeExactlyWhenAllOfItWasTried) {
  // The baseline has 256 threads: first, last, and in neither list, where it takes a place of its
  // own.
  for (const auto& [blocks, needed] :
       {std::pair{"256,512,1024", 3}, {"64,128,256", 3}, {"64,128,512", 4}}) {
    for (const char* strategy : {"exhaustive", "random", "model"}) {
      for (const int budget : {needed - 1, needed}) {
        const Json result =
            tune(best_at_192, "fine",
                 {"--param", fmt::format("block_x={}", blocks), "--baseline", "block_x=256",
                  "--strategy", strategy, "--budget", std::to_string(budget)})
                .result();
        EXPECT_EQ(result["whole_space"], budget == needed) << blocks << strategy << budget;
      }
    }
  }
}

/// 32,000 configurations, with the fastest at A = 7, B = 20 and a block of 192.
constexpr const char* bowl = "100 + abs(block_x - 192) / 4 + 5 * abs(A - 7) + 3 * abs(B - 20)";
const Words bowl_space{"--param", "A=range(1, 26)", "--param", "B=range(1, 41)"};

TEST_F(Tuning, ALargeSpaceIsSearchedByTheModelWhichStopsByItself) {
  const Json result = tune(bowl, "trap if A == 25 else fine", bowl_space).result();
  EXPECT_EQ(result["strategy"], "model");
  EXPECT_LT(result["trials"].size(), 1000);
  EXPECT_LT(median_us(result["best"]), 104);
  EXPECT_EQ(tune(best_at_192).result()["strategy"], "exhaustive");
}

TEST_F(Tuning, AReportStartsAnotherSearchWarmAndCanBeReplayed) {
  Words first = bowl_space;
  first.insert(first.end(), {"--budget", "200", "-o", "first.json"});
  const Json best = tune(bowl, "fine", first).result()["best"];
  Words second = bowl_space;
  second.insert(second.end(), {"--budget", "3", "--set", "n=8192", "--warm-start", "first.json"});
  EXPECT_EQ(tune(bowl, "fine", second).result()["best"]["parameters"], best["parameters"]);

  const Words replay{"replay", "first.json", "--budget", "20",    "--seeds",
                     "3",      "--batch",    "4",        "--json"};
  const Json replayed = cutune(replay).json();
  EXPECT_NEAR(replayed["optimum_us"], median_us(best), 1e-9);
  ASSERT_EQ(replayed["runs"].size(), 3);
  EXPECT_EQ(replayed["runs"][2]["seed"], 2);
  EXPECT_EQ(replayed["runs"][2]["times_us"].size(), 20);
  EXPECT_EQ(cutune(replay).json(), replayed);
  EXPECT_TRUE(contains(cutune({"replay", "first.json"}).out, "1.000 on average"));
  EXPECT_EQ(cutune({"replay", "job.json"}).exit_code, 2);
}

TEST_F(Tuning, ATimeLimitEndsASearchThatNothingElseWould) {
  const Json result =
      tune("1 + A + B", "fine",
           {"--param", "A=range(50000)", "--param", "B=range(50000)", "--time-limit", "1s"})
          .result();
  EXPECT_EQ(result["strategy"], "model");
  EXPECT_EQ(result["whole_space"], false);
  EXPECT_EQ(result["best"]["finalist"], true);
}

TEST_F(Tuning, ADriftingAThrottledOrASharedGpuIsReported) {
  for (const auto& [state, kind] : {std::pair{"drifting", "clock_drift"},
                                    {"throttled", "clock_low"},
                                    {"shared", "gpu_shared"}}) {
    environment["SCRIPTED_GPU"] = state;
    const Outcome outcome = tune(best_at_192);
    EXPECT_EQ(outcome.exit_code, 0);
    ASSERT_EQ(outcome.result()["warnings"].size(), 1) << state;
    EXPECT_TRUE(has_warning(outcome.result(), kind));
    EXPECT_TRUE(contains(outcome.err, "warning"));
  }
}

TEST_F(Tuning, NoLaunchOverTheTimeLimitIsRecommended) {
  const Json result = tune("1000 + block_x", "fine", {"--max-launch-time", "1.1ms"}).result();
  EXPECT_EQ(count_status(result, "ok"), 4);
  EXPECT_EQ(result["best"]["block"][0], 32);
  EXPECT_TRUE(contains(trial_with(result, R"("block_x": 128)")["reason"].get<std::string>(),
                       "over the limit of 1.1 ms"));
  EXPECT_TRUE(has_warning(result, "baseline_too_long"));
  EXPECT_EQ(tune("1000 + block_x", "fine", {"--max-launch-time", "1ms"}).exit_code, 4);
}

TEST_F(Tuning, FindingsAreInTheTableAndTheJson) {
  const Json finding = tune("2 + block_x / 64").result()["findings"].back();
  EXPECT_EQ(finding["kind"], "launch_bound");
  EXPECT_NEAR(finding["seen"], 2.5, 0.01);
  EXPECT_EQ(finding["limit"], 5);
  EXPECT_TRUE(contains(cutune({"job.json"}).out, "\n- The best takes 2.50 µs a launch"));
}

TEST_F(Tuning, WithNoSanitizerInstalledItSaysSo) {
  // A toolkit with everything but the sanitizer.
  const Outcome prepared =
      shell(R"sh(root=$(dirname "$(dirname "$(command -v nvcc)")"); mkdir -p ../kit/bin
      for part in "$root"/*; do [ "${part##*/}" = bin ] || ln -s "$part" ../kit; done; ln -s "$root"/bin/{nvcc,ptxas} ../kit/bin)sh");
  ASSERT_EQ(prepared.exit_code, 0);
  run_job("space", scripted_kernel, job(best_at_192, "fine"));
  const Outcome outcome =
      shell(R"(CUDA_HOME=$PWD/../kit PATH=/nowhere "$0" job.json --sanitize --json)");
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.result()["sanitizer"]["memcheck"]["outcome"], "not_run");
  EXPECT_TRUE(contains(outcome.err, "compute-sanitizer is not installed"));
}

TEST_F(Tuning, AParameterThatOnlyLooksUsedIsNamed) {
  const auto warnings = [&](const std::string& body, const Words& flags) {
    const std::string source =
        "__global__ void k(float* out, float us, int act, int n) { out[0] = n + A; }\n" + body;
    Words all{"--param", "block_x=64,128", "--param", "A=1,2"};
    all.insert(all.end(), flags.begin(), flags.end());
    return run_job("tune", source, job("100", "fine"), all).result()["warnings"].dump();
  };
  EXPECT_FALSE(contains(warnings("", {}), "unused_parameter"));
  EXPECT_TRUE(
      contains(warnings("", {"--param", "B=1,2", "-D", "B_SIZE=4"}), "nor the launch uses B"));
  EXPECT_TRUE(contains(warnings("int main() { return B; }", {"--param", "B=1,2"}),
                       "values of B that were tried all gave the same"));
}

TEST_F(Tuning, TheOutputFilesEndingChoosesItsFormat) {
  const Outcome outcome = tune(best_at_192, "fine", {"-o", "tuned.html"});
  write("report.json", outcome.out);
  EXPECT_EQ(read("tuned.html"), cutune({"report", "report.json", "--format", "html"}).out);
  cutune({"report", "report.json", "-o", "reported.html", "--json"});
  EXPECT_EQ(read("reported.html"), read("tuned.html"));

  std::filesystem::remove(path("worker.log"));
  for (const Words& flags :
       {Words{"-o", "a.h"}, {"-o", "a.t4"}, {"-o", "a.csv", "--shard", "0/2"}}) {
    const Outcome refused = tune(best_at_192, "fine", flags);
    EXPECT_EQ(refused.exit_code, 2);
    EXPECT_TRUE(contains(refused.err, ".json"));
  }
  EXPECT_FALSE(exists(path("worker.log")));
}

TEST_F(Tuning, TheOutputFileGetsTheReportAndSurvivesARunThatFails) {
  const Outcome good = tune(best_at_192, "fine", {"-o", "report.json"});
  EXPECT_EQ(read("report.json"), good.out);
  EXPECT_EQ(tune(best_at_192, "trap", {"-o", "report.json"}).exit_code, 4);
  EXPECT_EQ(read("report.json"), good.out);
  EXPECT_EQ(tune(best_at_192, "fine", {"-o", "job.json"}).exit_code, 2);
  EXPECT_EQ(tune(best_at_192, "fine", {"-o", "missing/report.json"}).exit_code, 1);
  const Outcome full = tune(best_at_192, "fine", {"-o", "/dev/full"});
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_EQ(full.result()["best"]["block"][0], 192);
}

}  // namespace
}  // namespace cutune::test
