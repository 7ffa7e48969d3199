#include "device/worker/protocol.h"
#include "scripted/scripted.h"

namespace cutune::test {
namespace {

using Faults = Scripted;

const Words ten_blocks{"--param", "block_x=range(32, 321, 32)"};

TEST_F(Faults, OneOfTenThatTrapsOnItsFifthLaunchIsCrashedAndNineAreTimed) {
  const Json result =
      tune(best_at_192, "trap_on_fifth if block_x == 192 else fine", ten_blocks).result();
  EXPECT_EQ(statuses_by(result, "block_x"), "ok ok ok ok ok crashed ok ok ok ok");
  EXPECT_FALSE(trial_with(result, R"("block_x": 192)").contains("time_us"));
  EXPECT_NEAR(median_us(result["best"]), 104, 0.2);
}

TEST_F(Faults, EachFaultIsBlamedOnItsOwnLaunchAndVerificationOutlivesARestart) {
  const Json result =
      tune(best_at_192,
           "[fine, trap, die, wrong, refused, fine, die, fine, trap, wrong][block_x // 32 - 1]",
           ten_blocks)
          .result();
  EXPECT_EQ(statuses_by(result, "block_x"),
            "ok crashed crashed wrong_output launch_error ok crashed ok crashed wrong_output");
  EXPECT_TRUE(contains(trial_with(result, R"("block_x": 96)")["reason"].get<std::string>(),
                       "Segmentation fault"));
}

TEST_F(Faults, AKernelThatTakesNoOtherBlockIsSparedMostOfThemUnlessTheJobListsThem) {
  const std::string act = "fine if block_x == 256 else trap";
  const Json result = tune("100 / T", act, {"--param", "T=1,2,4,8"}).result();
  EXPECT_LE(count_status(result, "crashed"), 12);
  EXPECT_EQ(result["best"]["parameters"]["T"], 8);
  EXPECT_EQ(result["whole_space"], false);
  EXPECT_TRUE(has_warning(result, "needs_its_block"));
  EXPECT_EQ(count_status(tune("100", act, ten_blocks).result(), "crashed"), 9);
  EXPECT_EQ(count_status(tune("100", "trap if 4096 % block_x else fine").result(), "crashed"), 26);
}

TEST_F(Faults, CrashesOfNarrowBlocksDoNotRuleOutWideOnes) {
  const Json result = tune("50 if block_x >= 64 else 100", "trap if block_x < 32 else fine",
                           {"--threads", "n,4", "--baseline", "block_x=32,block_y=8"})
                          .result();
  EXPECT_GE(result["best"]["block"][0], 64);
}

TEST_F(Faults, ABaselineThatFailsLateVerifiesNothing) {
  const Outcome outcome = tune(best_at_192, "trap_on_fifth if block_x == 256 else fine");
  EXPECT_EQ(outcome.exit_code, 4);
  EXPECT_FALSE(outcome.result().contains("best"));
}

TEST_F(Faults, AWorkerThatHangsWhileLargeKernelsWaitForItIsStillKilled) {
  const std::string source =
      "__device__ int table[200000] = {V + 1}; __global__ void k(float* out, float microseconds, "
      "int act, int n) { *out = table[n]; }";
  const Words flags{"--param", "block_x=256", "--param", "V=range(4)", "--timeout", "10ms"};
  run_job("analyze", source, job("100", "fine"), {flags.begin(), flags.end() - 2});
  EXPECT_EQ(
      statuses_by(run_job("tune", source, job("100", "hang if V == 1 else fine"), flags).result(),
                  "V"),
      "ok timeout ok ok");
}

TEST_F(Faults, AGuessAtTheThreadsThatLeavesMostOfTheOutputUnwrittenIsRejected) {
  environment["SCRIPTED_GPU"] = "writes_little";
  write("k.cu", scripted_kernel);
  Words words{"k.cu", "--set", "n=4096", "--arg", "microseconds=9,act=0"};
  const Outcome guessed = cutune(words);
  EXPECT_EQ(guessed.exit_code, 2);
  EXPECT_TRUE(contains(guessed.err,
                       "with the guess --threads n, the kernel writes only the first 3% of 'out'"));
  words.insert(words.end(), {"--threads", "n"});
  EXPECT_EQ(cutune(words).exit_code, 0);
}

TEST_F(Faults, ALaunchIsNotBlamedForAWorkerThatSomethingElseKilled) {
  const Json result = tune(best_at_192, "killed_once if block_x == 192 else fine").result();
  EXPECT_TRUE(std::filesystem::exists(path("killed")));
  EXPECT_EQ(count_status(result, "ok"), 32);
  EXPECT_EQ(result["best"]["block"][0], 192);
}

TEST_F(Faults, AWorkerThatHangsIsKilledAndTheRunGoesOn) {
  const Json result =
      tune(best_at_192, "hang if block_x == 64 else fine", {"--timeout", "10ms"}).result();
  EXPECT_EQ(trial_with(result, R"("block_x": 64)")["status"], "timeout");
  EXPECT_EQ(count_status(result, "ok"), 31);
}

TEST_F(Faults, AFailingBaselineEndsTheRunPlainlyWithNothingCalledVerified) {
  const Outcome outcome = tune(best_at_192, "trap if block_x == 256 else fine");
  EXPECT_EQ(outcome.exit_code, 4);
  EXPECT_EQ(outcome.json()["error"]["message"],
            "the baseline fails to run, so nothing can be verified: trapped");
  EXPECT_EQ(outcome.result()["verification"], "none");
  EXPECT_FALSE(outcome.result().contains("best"));
}

TEST_F(Faults, ABaselineThatDisagreesWithItselfVerifiesNothing) {
  const Outcome outcome = tune(best_at_192, "wrong");
  EXPECT_EQ(outcome.exit_code, 4);
  EXPECT_TRUE(contains(outcome.err, "differs from one run to the next"));
  EXPECT_EQ(outcome.result()["verification"], "none");
}

TEST_F(Faults, AStaticAssertCostsOneValueOrWithAllOfThemTheRun) {
  const std::string source =
      std::string(scripted_kernel) + R"( static_assert(V < LIMIT, "V is too large");)";
  const auto with_limit = [&](const char* limit) {
    return run_job("tune", source, job("100", "fine"),
                   {"--param", "block_x=256", "--param", "V=1,2,3", "-D", limit});
  };
  EXPECT_EQ(statuses_by(with_limit("LIMIT=3").result(), "V"), "ok ok compile_error");
  const Outcome all = with_limit("LIMIT=0");
  EXPECT_EQ(all.exit_code, 4);
  EXPECT_TRUE(contains(all.json()["error"]["message"].get<std::string>(), "V is too large"));
}

TEST_F(Faults, WithNoGpuItExitsThreeNamesAnalyzeAndPrintsNoTime) {
  environment["SCRIPTED_GPU"] = "none";
  const Outcome outcome = tune("100");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_EQ(outcome.json().size(), 1);
  EXPECT_TRUE(contains(outcome.json()["error"]["message"].get<std::string>(),
                       "cutune analyze --kernel job.json --arch sm_90"));
  EXPECT_EQ(cutune({"devices"}).exit_code, 3);
}

TEST_F(Faults, ADamagedReplyCountsAsACrashOfTheWorker) {
  const std::string whole = encode(Reply{.status = Status::wrong_output});
  EXPECT_EQ(decode_reply(whole).status, Status::wrong_output);
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_EQ(decode_reply(whole.substr(0, size)).status, Status::crashed);
  EXPECT_EQ(decode_reply(encode(Reply{.status = Status{99}})).status, Status::crashed);
}

class Signals : public Scripted {
 protected:
  /// Signals cutune once its worker hangs. Prints its exit status, then the worker's state.
  Outcome signal_during_hang(const std::string& signal,
                             const std::string& act = "hang if block_x == 64 else fine",
                             const std::string& flags = "") const {
    run_job("space", scripted_kernel, job(best_at_192, act));
    return shell(R"sh("$0" job.json --timeout 1m -o report.json $2 >/dev/null &
        until grep -qs hang worker.log; do sleep 0.02; done
        kill -"$1" $!; wait $!; echo $?
        worker=/proc/$(sed -n 's/hang //p' worker.log)/status
        for _ in $(seq 200); do grep -qs '^State:.[RSD]' "$worker" || exit 0; sleep 0.02; done
        echo worker left behind)sh",
                 {signal, flags});
  }
};

TEST_F(Signals, NoWorkerStaysBehindWhenCutuneIsKilled) {
  EXPECT_EQ(signal_during_hang("KILL").out, "137\n");
}

TEST_F(Signals, AnInterruptBeforeAnyTimeLeavesTheLastReportAlone) {
  write("report.json", "the last report");
  EXPECT_EQ(signal_during_hang("INT", "hang").out, "130\n");
  EXPECT_EQ(read("report.json"), "the last report");
}

TEST_F(Signals, AnInterruptedResumeReportsAFasterTrialButDoesNotRecommendItUnverified) {
  const std::string act = "hang if block_x == 1000 else fine";
  tune(best_at_192, act,
       {"--timeout", "1m", "--param", "block_x=1024", "--baseline", "block_x=1024"});
  // Under a time limit batches are short, so some are timed before the one that hangs.
  signal_during_hang("INT", act,
                     "--resume --time-limit 1m --budget 99 --param block_x=1024,128,256,64,32,1000 "
                     "--baseline block_x=1024");
  const Json result = Json::parse(read("report.json"))["results"][0];
  EXPECT_EQ(result["baseline"]["resumed"], true);
  EXPECT_EQ(result["best"]["block"][0], 1024);
  EXPECT_NEAR(median_us(trial_with(result, R"("block_x": 128)")), 108, 0.2);
  EXPECT_TRUE(has_warning(result, "unchecked_faster"));
}

TEST_F(Signals, AClosedPipeDoesNotCostTheOutputFile) {
  run_job("space", scripted_kernel, job(best_at_192, "fine"));
  shell(R"("$0" job.json -o report.json | true)");
  EXPECT_EQ(Json::parse(read("report.json"))["results"][0]["best"]["block"][0], 192);
}

TEST_F(Signals, AnInterruptSavesWhatWasMeasured) {
  EXPECT_EQ(signal_during_hang("INT").out, "130\n");
  const Json result = Json::parse(read("report.json"))["results"][0];
  EXPECT_EQ(result["interrupted"], true);
  EXPECT_NEAR(median_us(result["baseline"]), 108, 0.2);
}

}  // namespace
}  // namespace cutune::test
