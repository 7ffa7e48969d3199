#include <random>

#include "scripted/scripted.h"

namespace cutune::test {
namespace {

class Sweeps : public Scripted {
 protected:
  /// How many lines of the worker's log match, since the last call.
  int logged(const std::string& pattern) const {
    return std::stoi(
        shell(R"(touch worker.log; grep -cE "$1" worker.log; rm worker.log)", {pattern}).out);
  }

  static std::size_t count_resumed(const Json& result) {
    return std::ranges::count_if(result["trials"],
                                 [](const Json& trial) { return trial.contains("resumed"); });
  }
};

TEST_F(Sweeps, ResumingAFinishedRunMeasuresNothingAndGivesTheSameAnswer) {
  const std::string act = "trap if block_x == 64 else fine";
  const Json first = tune(best_at_192, act).result();
  logged("sample");
  const Json second = tune(best_at_192, act, {"--resume"}).result();
  EXPECT_EQ(logged("sample"), 0);
  EXPECT_EQ(count_resumed(second), 32);
  EXPECT_EQ(second["best"]["time_us"], first["best"]["time_us"]);
  EXPECT_EQ(second["speedup"], first["speedup"]);
  EXPECT_EQ(second["also_verified_at"], first["also_verified_at"]);
  EXPECT_EQ(trial_with(second, R"("block_x": 64)")["reason"], "trapped");
  EXPECT_EQ(count_resumed(tune(best_at_192, act).result()), 0);
}

TEST_F(Sweeps, WithOneMoreValueOnlyTheNewConfigurationRunsUnlessItMightWin) {
  tune(best_at_192, "fine", {"--param", "block_x=128,256"});
  logged("sample");
  tune(best_at_192, "fine", {"--param", "block_x=128,256,512", "--resume"});
  EXPECT_EQ(shell("grep sample worker.log | sort -u").out, "sample 512\n");
  const Json result =
      tune(best_at_192, "fine", {"--param", "block_x=128,192,256,512", "--resume"}).result();
  EXPECT_EQ(result["best"]["block"][0], 192);
  EXPECT_EQ(result["best"]["finalist"], true);
}

TEST_F(Sweeps, NoTimeIsReusedWithAnotherSourceInputGpuOrDriver) {
  write("out.bin", std::string(4096UL * 4, 'a'));
  environment["SCRIPTED_MORE_GPUS"] = "t";
  const auto resumed = [&](Words flags = {}, const std::string& comment = "") {
    flags.insert(flags.end(), {"--resume", "--fill", "out=@out.bin", "--param", "block_x=256"});
    return count_resumed(
        run_job("tune", scripted_kernel + comment, job("100", "fine"), flags).result());
  };
  EXPECT_EQ(resumed(), 0);
  EXPECT_EQ(resumed(), 1);
  EXPECT_EQ(resumed({}, "// edited"), 0);
  EXPECT_EQ(resumed({"--seed", "1"}), 0);
  EXPECT_EQ(resumed({"--cache", "warm"}), 0);
  EXPECT_EQ(resumed({"--device", "1"}), 0);
  EXPECT_EQ(resumed({"--no-verify"}), 0);
  environment["SCRIPTED_DRIVER"] = "999";
  EXPECT_EQ(resumed(), 0);
  write("out.bin", std::string(4096UL * 4, 'b'));
  EXPECT_EQ(resumed(), 0);
  EXPECT_EQ(resumed(), 1);
}

TEST_F(Sweeps, AfterAKillOnlyWhatIsMissingIsMeasured) {
  run_job("space", scripted_kernel,
          job(best_at_192, "hang if n == 8192 and block_x == 64 else fine"));
  const Outcome outcome = shell(R"sh("$0" job.json --set n=4096,8192 --timeout 1m >/dev/null &
      until grep -qs hang worker.log; do sleep 0.02; done; kill -9 $!; wait
      touch hang_no_more; "$0" job.json --set n=4096,8192 --timeout 1m --resume --json)sh");
  const Json results = outcome.json()["results"];
  EXPECT_EQ(count_resumed(results[0]), 32);
  EXPECT_EQ(count_status(results[1], "ok"), 32);
  EXPECT_EQ(results[1]["best"]["block"][0], 192);
}

TEST_F(Sweeps, AJournalCutAtAnyByteKeepsEveryWholeRecord) {
  const Words flags{"--param", "block_x=256,512,768", "--journal", "j.jsonl", "--resume"};
  tune("block_x", "trap if block_x > 256 else fine", flags);
  const std::string whole = read("j.jsonl");
  std::mt19937 random(1);
  for (int repeat = 0; repeat < 12; ++repeat) {
    const std::string cut = whole.substr(0, random() % whole.size());
    write("j.jsonl", cut);
    const Json result = tune("block_x", "trap if block_x > 256 else fine", flags).result();
    EXPECT_EQ(statuses_by(result, "block_x"), "ok crashed crashed");
    for (const int block : {512, 768}) {
      const std::size_t start = whole.find(fmt::format(R"("block_x":{})", block));
      EXPECT_EQ(trial_with(result, fmt::format(R"("block_x": {})", block)).contains("resumed"),
                whole.find('\n', start) <= cut.size());
    }
    EXPECT_EQ(count_resumed(tune("block_x", "trap if block_x > 256 else fine", flags).result()), 3);
  }
}

TEST_F(Sweeps, AFullDiskCostsOnlyTheJournalAndAnotherFileIsNeverAppendedTo) {
  const Outcome full = tune(best_at_192, "fine", {"--journal", "/dev/full", "--resume"});
  EXPECT_EQ(full.exit_code, 0);
  EXPECT_TRUE(contains(full.err, "No space left"));
  EXPECT_TRUE(
      contains(tune(best_at_192, "fine", {"--journal", "k.cu"}).err, "is not a cutune journal"));
  EXPECT_EQ(read("k.cu"), scripted_kernel);
  write("later.jsonl", R"({"format_version":2})");
  EXPECT_TRUE(contains(tune(best_at_192, "fine", {"--journal", "later.jsonl", "--resume"}).err,
                       "later cutune"));
}

TEST_F(Sweeps, AResumedModelSearchKeepsItsResultsAndSpendsOnlyTheRestOfItsBudget) {
  const auto search = [&](const char* budget) {
    return tune(
               "100 + block_x + 9 * A + 50 * B", "fine",
               {"--param", "A=range(99)", "--param", "B=range(99)", "--budget", budget, "--resume"})
        .result();
  };
  search("30");
  const Json more = search("50");
  EXPECT_EQ(more["trials"].size(), 50);
  // Finalists that a new launch came near are timed again.
  EXPECT_GE(count_resumed(more), 30 - 8);
}

TEST_F(Sweeps, ASweepFileRunsSeveralKernelsInOneWorkerAndGoesOnAfterAFailure) {
  run_job("space", scripted_kernel, job(best_at_192, "trap if n == 5 else fine"));
  write("sweeps/s.json",
        R"({"cache": "warm", "sweep": [{"kernel": "../job.json", "set": {"n": [4096, "2**13"]}},
      {"kernel": "../job.json", "parameters": {"block_x": [64, 256, 512]}, "constraints": ["block_x < 512"]}]})");
  const Json results = cutune({"sweeps/s.json", "--json"}).json()["results"];
  ASSERT_EQ(results.size(), 3);
  EXPECT_EQ(results[1]["variables"]["n"], 8192);
  EXPECT_EQ(results[2]["trials"].size(), 2);
  EXPECT_EQ(results[2]["cache"], "warm");
  EXPECT_EQ(logged("open"), 1);
  const Outcome mixed = cutune({"job.json", "--set", "n=5,2**40,4096", "--json"});
  EXPECT_EQ(mixed.exit_code, 4);
  EXPECT_TRUE(contains(mixed.err, "does not fit"));
  EXPECT_EQ(mixed.json()["results"].back()["best"]["block"][0], 192);
}

TEST_F(Sweeps, AKernelIsLoadedAgainOnlyForAJobThatSetsOtherVariables) {
  write("k.cu", R"(__device__ float gain = 1;
    __global__ void k(float* out, float microseconds, int act, int n) { out[0] = n * gain; })");
  const std::string start = R"({"source": "k.cu", )" + job(best_at_192, "fine");
  write("plain.json", start + "}");
  write("set.json", start + R"(, "symbols": [{"name": "gain", "value": 7}]})");
  write("s.json",
        R"({"sweep": [{"kernel": "plain.json"}, {"kernel": "set.json", "set": {"n": [64, 128]}},
                                {"kernel": "plain.json"}]})");
  // With the baseline alone, no instrumented code is loaded.
  ASSERT_EQ(cutune({"s.json", "--param", "block_x=256"}).exit_code, 0);
  EXPECT_EQ(shell("grep load worker.log").out,
            "load with 0 symbols\nload with 1 symbols\nload with 0 symbols\n");
}

TEST_F(Sweeps, AnOutputThatCannotBeWrittenIsRejectedBeforeAnyTrial) {
  run_job("space", scripted_kernel, job(best_at_192, "fine"));
  for (const char* output : {"/dev/fd/3", "/dev/fd/4", "/dev/fd/99", "/dev/stdin", "k.cu/r.json"}) {
    const Outcome outcome =
        shell(fmt::format(R"("$0" job.json -o {} </dev/null 3>&- 4>&-)", output));
    EXPECT_TRUE(contains(outcome.err, fmt::format("cannot write {}", output))) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Sweeps, FlagsReplaceWhatASweepFileSays) {
  run_job("space", scripted_kernel, job(best_at_192, "fine"));
  write("s.json",
        R"({"sweep": [{"kernel": "job.json", "entry": "gone", "set": {"n": [64, 128]}}]})");
  const Json results =
      cutune({"s.json", "--json", "--entry", "k", "--set", "n=8192"}).json()["results"];
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0]["variables"]["n"], 8192);
  EXPECT_EQ(results[0]["entry"], "k");
}

TEST_F(Sweeps, TwinGpusShareASearchAndAnotherModelGetsItsOwnResult) {
  environment["SCRIPTED_MORE_GPUS"] = "ts";
  const Json results =
      tune(best_at_192, "die if block_x in (64, 96, 128) else fine", {"--device", "all"})
          .json()["results"];
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(count_status(results[0], "ok"), 29);
  EXPECT_NEAR(median_us(results[0]["best"]), 100, 0.2);
  EXPECT_EQ(results[1]["device"]["index"], 2);
  EXPECT_NEAR(median_us(results[1]["best"]), 200, 0.4);
  logged("on");
  // The twin takes three samples of every other launch, and no part in the final.
  tune(best_at_192, "fine", {"--device", "0,1"});
  EXPECT_EQ(logged("^on 1"), 16 * 3);
  EXPECT_EQ(tune(best_at_192, "fine", {"--device", "0,0"}).exit_code, 2);
  EXPECT_EQ(tune(best_at_192, "fine", {"--device", "0,7"}).exit_code, 3);
}

TEST_F(Sweeps, ATerminalShowsProgress) {
  run_job("space", scripted_kernel, job(best_at_192, "wrong if block_x == 64 else fine"));
  const Outcome outcome =
      shell(R"(CUTUNE=$0 script -qec '"$CUTUNE" job.json --set n=4096,8192 >/dev/null' /dev/null)");
  EXPECT_TRUE(contains(outcome.out, "[2/2] a user's földer: 32 of 32 done, 1 failed, best "));
  EXPECT_TRUE(contains(outcome.out, " s left"));
}

class Shards : public Scripted {
 protected:
  /// Runs each shard into a file named after it.
  Words run_shards(int count, const Words& flags = {}) const {
    Words merge{"merge", "--json"};
    for (int index = 0; index < count; ++index) {
      Words own = flags;
      merge.push_back(fmt::format("{}.json", index));
      own.insert(own.end(), {"--shard", fmt::format("{}/{}", index, count), "-o", merge.back()});
      EXPECT_EQ(tune(best_at_192, "wrong if block_x == 64 else fine", own).exit_code, 0);
    }
    return merge;
  }
};

TEST_F(Shards, SlicesOfOneSpaceMergeIntoTheWholeResult) {
  const Json result = cutune(run_shards(3)).result();
  EXPECT_LT(Json::parse(read("1.json"))["results"][0]["trials"].size(), 13);
  EXPECT_EQ(count_status(result, "ok"), 31);
  EXPECT_EQ(result["trials"].size(), 32);
  EXPECT_EQ(result["best"]["block"][0], 192);
  EXPECT_NEAR(result["speedup"]["ratio"], 1.08, 0.003);
  EXPECT_EQ(result["occupancy_choice"]["block"][0], 1024);
  EXPECT_EQ(result["whole_space"], true);
  EXPECT_EQ(cutune(run_shards(3, {"--param", "block_x=192,256"})).result()["trials"].size(), 2);
}

TEST_F(Shards, SizesComeBackInTheirOrderWhetherTheyAreFewerOrMoreThanTheShards) {
  for (const int count : {2, 4}) {
    const Json results = cutune(run_shards(count, {"--set", "n=100,200,300"})).json()["results"];
    ASSERT_EQ(results.size(), 3);
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(results[i]["variables"]["n"], 100 * (i + 1));
      EXPECT_EQ(results[i]["trials"].size(), 32);
    }
  }
}

TEST_F(Shards, AJobThatFailedInOneStaysAnErrorOfTheWhole) {
  for (const std::string index : {"0", "1"})
    tune(best_at_192, "fine", {"--set", "n=64,128,1//0", "--shard", index + "/2", "-o", index});
  EXPECT_EQ(cutune({"merge", "0", "1", "-o", "whole.json"}).exit_code, 4);
  const Json whole = Json::parse(read("whole.json"));
  EXPECT_EQ(whole["results"].size(), 2);
  EXPECT_TRUE(contains(whole.at("error").dump(), "1//0"));
}

TEST_F(Shards, OneWhoseJobsAllFailedIsMergedAndEveryErrorIsNamed) {
  for (const std::string index : {"0", "1", "2"})
    tune(best_at_192, "fine", {"--set", "n=64,1//0,2//0", "--shard", index + "/3", "-o", index});
  const Outcome merged = cutune({"merge", "0", "1", "2", "--json"});
  EXPECT_EQ(merged.exit_code, 4);
  EXPECT_EQ(merged.json().at("results").size(), 1);
  for (const char* size : {"1//0", "2//0"})
    EXPECT_TRUE(contains(merged.json().at("error").dump(), size));
}

TEST_F(Shards, ASplitSearchFailsOnlyIfNoPartHasAWinner) {
  for (const auto& [limit, exit_code] : {std::pair{"100.5us", 0}, {"50us", 4}}) {
    for (const std::string index : {"0", "1"}) {
      tune("100 + abs(block_x - 192) / 8", "fine",
           {"--max-launch-time", limit, "--shard", index + "/2", "-o", index});
    }
    EXPECT_TRUE(Json::parse(read("0")).contains("error"));
    const Outcome merged = cutune({"merge", "0", "1", "--json"});
    EXPECT_EQ(merged.exit_code, exit_code);
    EXPECT_EQ(merged.json().contains("error"), exit_code != 0);
  }
}

TEST_F(Shards, OneWithNoWinnerIsNoFaultWhicheverFailureItQuotes) {
  const Words merge = run_shards(2);
  Json part = Json::parse(read("1.json"));
  part["results"][0].erase("best");
  part["error"] = part["results"][0]["failure"] =
      "none of 3 configurations is valid; 2 end in illegal";
  write("1.json", part.dump());
  const Outcome merged = cutune(merge);
  EXPECT_EQ(merged.exit_code, 0);
  EXPECT_TRUE(merged.result().contains("best"));
}

TEST_F(Shards, AFaultThatOneFoundInTheKernelLeavesTheWholeWithoutAWinner) {
  const Words merge = run_shards(3);
  for (const char* file : {"0.json", "1.json", "2.json"}) {
    const std::string sound = read(file);
    Json faulty = Json::parse(sound);
    faulty["results"][0].erase("best");
    faulty["error"] = faulty["results"][0]["failure"] = "the fastest launch fails racecheck";
    write(file, faulty.dump());
    const Outcome merged = cutune(merge);
    EXPECT_EQ(merged.exit_code, 4) << file;
    EXPECT_FALSE(merged.result().contains("best")) << file;
    EXPECT_EQ(merged.result()["failure"], faulty["error"]) << file;

    write("whole.json", merged.out);
    const std::string table = cutune({"report", "whole.json"}).out;
    EXPECT_TRUE(contains(table, "Failed: the fastest launch fails racecheck"));
    EXPECT_FALSE(contains(table, "only a hint"));
    write(file, sound);
  }
}

TEST_F(Shards, ABuildsFirstIncludeCountsByItsContentsWhereverItLies) {
  const auto run_with = [&](const std::string& directory, const std::string& text,
                            const std::string& index) {
    write(directory + "/first.h", text);
    const Json command{
        {"directory", directory}, {"file", "../k.cu"}, {"command", "nvcc -include first.h"}};
    write("compile_commands.json", Json::array({command}).dump());
    tune("100", "fine", {"--compile-commands", ".", "--shard", index + "/2", "-o", index});
  };
  run_with("one", "#define A 1", "0");
  run_with("the -other", "#define A 1", "1");
  EXPECT_EQ(cutune({"merge", "0", "1"}).exit_code, 0);
  run_with("the -other", "#define A 2", "1");
  EXPECT_TRUE(contains(cutune({"merge", "0", "1"}).err, "1 is from another job than 0"));
}

TEST_F(Shards, ThoseThatABuildCompilesWithOtherFlagsAreOfAnotherJob) {
  for (const std::string index : {"0", "1"}) {
    const Json command{{"directory", "."}, {"file", "k.cu"}, {"command", "nvcc -DV=" + index}};
    write("compile_commands.json", Json::array({command}).dump());
    tune(best_at_192, "fine", {"--compile-commands", ".", "--shard", index + "/2", "-o", index});
  }
  EXPECT_TRUE(contains(cutune({"merge", "0", "1"}).err, "1 is from another job than 0"));
}

TEST_F(Shards, ThoseThatReadOtherDataAreOfAnotherJob) {
  const auto run_on = [&](char filling, const std::string& index) {
    write("out.bin", std::string(4096 * sizeof(float), filling));
    tune(best_at_192, "fine", {"--fill", "out=@out.bin", "--shard", index + "/2", "-o", index});
  };
  run_on('a', "0");
  run_on('b', "1");
  EXPECT_TRUE(contains(cutune({"merge", "0", "1"}).err, "1 is from another job than 0"));
  run_on('a', "1");
  EXPECT_EQ(cutune({"merge", "0", "1"}).exit_code, 0);
}

TEST_F(Shards, ThoseWhoseDirectoriesHaveOtherNamesAreOfOneJob) {
  run_shards(2);
  for (const std::string file : {"job.json", "k.cu"}) write("scratch/" + file, read(file));
  cutune({"--kernel", "scratch", "--shard", "1/2", "-o", "1.json"});
  EXPECT_EQ(Json::parse(read("1.json"))["results"][0]["kernel"], "scratch");
  EXPECT_EQ(cutune({"merge", "0.json", "1.json", "--json"}).result()["trials"].size(), 32);
}

TEST_F(Shards, MergingNamesThoseThatAreMissingRepeatedOrFromAnotherJob) {
  run_shards(4);
  tune(best_at_192, "fine", {"--shard", "1/4", "-o", "other.json"});
  tune(best_at_192, "fine", {"-o", "whole.json"});
  const Outcome outcome =
      cutune({"merge", "0.json", "2.json", "./2.json", "other.json", "whole.json"});
  EXPECT_EQ(outcome.exit_code, 2);
  for (const char* fault : {"./2.json repeats shard 2", "other.json is from another job",
                            "whole.json was not made with --shard", "missing: 1, 3"}) {
    EXPECT_TRUE(contains(outcome.err, fault));
  }
  EXPECT_EQ(tune(best_at_192, "fine", {"--shard", "4/4"}).exit_code, 2);
}

}  // namespace
}  // namespace cutune::test
