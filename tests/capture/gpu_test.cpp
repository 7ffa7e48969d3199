#include <algorithm>
#include <set>

#include "gpu/gpu.h"

namespace cutune::test {
namespace {

namespace fs = std::filesystem;

Json get_entry(const Json& list, const std::string& kernel) {
  for (const Json& entry : list) {
    if (entry["kernel"] == kernel) return entry;
  }
  throw std::runtime_error("no " + kernel + " in " + list.dump());
}

class Capture : public Gpu {
 protected:
  const std::string program = os::get_executable_directory() / "captured_program";

  /// Gives the kernels, once it has seen that the program's output and status are its usual ones.
  Json capture(const std::string& part, Words flags = {}) const {
    const Outcome alone = shell(R"(exec "$@")", {program, part});
    EXPECT_EQ(alone.exit_code, 7) << alone.out;
    flags.insert(flags.begin(), {"capture", "--json", "-o", "caps"});
    flags.insert(flags.end(), {"--", program, part});
    const Outcome captured = cutune(flags);
    EXPECT_EQ(captured.exit_code, alone.exit_code);
    EXPECT_EQ(captured.err, alone.out);
    return captured.json().at("kernels");
  }

  Json replay(Words flags = {}) const {
    flags.insert(flags.begin(), {"--kernel", "caps", "--json"});
    const Outcome outcome = cutune(flags);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return outcome.json();
  }

  static void expect_all_right(const Json& report, std::size_t kernels) {
    EXPECT_EQ(report.at("results").size(), kernels);
    for (const Json& result : report["results"]) {
      EXPECT_GT(result["trials"].size(), 4U) << result["kernel"] << result.value("failure", "");
      EXPECT_EQ(count_status(result, "ok"), result["trials"].size()) << result["trials"].back();
      EXPECT_EQ(result["verification"], "baseline");
    }
  }
};

TEST_F(Capture, ListsAKernelAndTriesBlocksOfTheSameThreadsAgainstItsOwnLaunch) {
  const Json kernel = get_entry(capture("plain"), "scale");
  EXPECT_EQ(kernel["launches"], 5);
  EXPECT_EQ(kernel["share_of_gpu_time"], 1);
  EXPECT_EQ(kernel["grid"], Json({2048, 1, 1}));
  const Json report = replay();
  expect_all_right(report, 1);
  const Json& result = report["results"][0];
  EXPECT_EQ(result["baseline"]["block"], Json({32, 1, 1}));
  for (const Json& trial : result["trials"])
    EXPECT_EQ(trial["block"][0].get<int>() * trial["grid"][0].get<int>(), 1 << 16);
  EXPECT_GT(result["captured"]["saving_us"], 0);
  for (const auto& file : fs::recursive_directory_iterator(path("caps")))
    EXPECT_EQ(file.status().permissions() & ~fs::perms::owner_all, fs::perms::none) << file;
}

TEST_F(Capture, RecordsTheLaunchThatIsAskedFor) {
  const auto count_argument = [&] {
    return Json::parse(read("caps/cutune-capture.json"))["kernels"][0]["recording"]["arguments"][2];
  };
  capture("plain");
  EXPECT_EQ(count_argument(), "33330000");
  capture("plain", {"--launch", "3"});
  EXPECT_EQ(count_argument(), "99990000");
  EXPECT_TRUE(contains(capture("plain", {"--launch", "6"})[0]["reason"].dump(), "fewer launches"));
  EXPECT_TRUE(contains(capture("plain", {"--skip", "cal"})[0]["reason"].dump(), "leaves it out"));
  EXPECT_TRUE(
      contains(capture("plain", {"--max-size", "300KB"})[0]["reason"].dump(), "--max-size"));
  EXPECT_EQ(count_argument(), "99990000");
}

TEST_F(Capture, FollowsPointersInStructsIntoAllocationsThroughMemoryAndToTheEndOfARange) {
  capture("pointers");
  expect_all_right(replay(), 4);
}

TEST_F(Capture, ReplaysConstantAndDeviceVariablesAsTheyWere) {
  capture("variables", {"--launch", "2"});
  expect_all_right(replay(), 1);
  expect_all_right(replay({"--cache", "warm"}), 1);
}

TEST_F(Capture, TakesDriverAndExtendedLaunchesOnPoolMemoryAndStoresEqualBuffersOnce) {
  capture("launches");
  expect_all_right(replay(), 3);
  // One cubin, its PTX, its two variables, and four states of one buffer.
  const std::string data = Json::parse(read("caps/cutune-capture.json"))["data"];
  EXPECT_EQ(std::distance(fs::directory_iterator(path("caps/" + data)), {}), 8);
}

TEST_F(Capture, HoldsOtherThreadsStillWhileItRecords) {
  for (const Json& kernel : capture("threads", {"--launch", "100"}))
    EXPECT_EQ(kernel["launches"], 300);
  expect_all_right(replay(), 4);
}

TEST_F(Capture, RecommendsNothingThatItCannotVerify) {
  capture("doubtful");
  const Json results = replay()["results"];
  const Json typed = get_entry(results, "sums");
  EXPECT_EQ(count_status(typed, "ok"), typed["trials"].size()) << typed["trials"].back();
  for (const char* kernel : {"sums_untyped", "scale"}) {
    EXPECT_FALSE(get_entry(results, kernel).contains("best")) << kernel;
    EXPECT_TRUE(contains(get_entry(results, kernel).value("failure", ""), "cannot verify"));
  }
  EXPECT_EQ(count_status(get_entry(results, "in_an_arena"), "ok"), 1U);
  const Json fixed = get_entry(results, "in_blocks_of_64");
  EXPECT_EQ(count_status(fixed, "ok"), 1U);
  EXPECT_TRUE(contains(fixed["warnings"].dump(), "this kernel needs its block size"));
  EXPECT_TRUE(contains(fixed["warnings"].dump(), "--source"));
  EXPECT_EQ(cutune({"--kernel", "caps", "--entry", "sums_untyped"}).exit_code, 4);
  expect_all_right(replay({"--entry", "sums_untyped", "--type", "float"}), 1);
  expect_all_right(replay({"--entry", "sums_untyped", "--source", program + ".cu", "--param",
                           "block_x=32,64,128,256,512"}),
                   1);
}

TEST_F(Capture, TunesMacrosAndTemplateArgumentsFromTheSourceOnTheCapturedData) {
  capture("tiled");
  const auto with_source = [&](Words flags) {
    flags.insert(flags.end(),
                 {"--entry", "blur", "--source", program + ".cu", "--param", "block_x=96"});
    return replay(flags)["results"][0];
  };
  const auto get_status = [](const Json& result, const char* parameters) {
    return trial_with(result, parameters)["status"];
  };
  const Json same_threads = with_source({"--param", "TILE=1,2,4"});
  EXPECT_EQ(same_threads["baseline"]["parameters"]["TILE"], "original");
  EXPECT_EQ(get_status(same_threads, R"("TILE": 1)"), "wrong_output");
  EXPECT_EQ(get_status(same_threads, R"("TILE": 4)"), "ok");
  EXPECT_EQ(count_status(with_source({"--param", "TILE=1,2,4", "--threads", "count / TILE"}), "ok"),
            4U);
  const Json steps = with_source({"--param", "Step=2,3"});
  EXPECT_EQ(get_status(steps, R"("Step": 2)"), "wrong_output");
  EXPECT_EQ(get_status(steps, R"("Step": 3)"), "ok");
}

TEST_F(Capture, ASumThatDropsOneTermIsWrong) {
  capture("totals");
  const Json result = replay({"--source", program + ".cu", "--param", "block_x=128,TILE=1,3",
                              "--threads", "65536 / TILE"})["results"][0];
  EXPECT_EQ(trial_with(result, R"("TILE": 1)")["status"], "ok");
  EXPECT_EQ(trial_with(result, R"("TILE": 3)")["status"], "wrong_output");
}

TEST_F(Capture, SkippedWorkShowsThoughTheOutputAlreadyHeldItsResult) {
  capture("settled", {"--launch", "2"});
  const Json results = replay()["results"];
  for (const char* kernel : {"doubles", "counts_in_a_loop", "sums_in_a_loop", "gathers"})
    expect_all_right({{"results", {get_entry(results, kernel)}}}, 1);
  for (const char* kernel : {"doubles_by_32<1>", "doubles_by_32<2>"}) {
    const Json result = get_entry(results, kernel);
    EXPECT_EQ(count_status(result, "ok"), 1U) << kernel << result.value("failure", "");
    EXPECT_EQ(count_status(result, "wrong_output"), result["trials"].size() - 1) << kernel;
  }
  for (const char* kernel : {"caps_by_32", "finds_largest<1>", "finds_largest<64>"}) {
    EXPECT_FALSE(get_entry(results, kernel).contains("best")) << kernel;
    EXPECT_TRUE(contains(get_entry(results, kernel).value("failure", ""), "would not show"))
        << kernel;
  }
}

TEST_F(Capture, FollowsALonePointerInALargeAllocation) {
  capture("sparse");
  expect_all_right(replay(), 1);
}

TEST_F(Capture, RecommendsOnlyABlockThatIsRightAtEveryLaunchOfTheProgram) {
  capture("varying");
  const Json results = replay()["results"];
  const Json halo = get_entry(results, "add_halo");
  EXPECT_GE(halo["best"]["block"][0], 400);
  EXPECT_EQ(halo["holds_for"].size(), 2U);
  EXPECT_EQ(get_entry(results, "halve_level")["best"]["block"][0], 32);
  const Json stepped = get_entry(results, "add_step");
  EXPECT_GT(stepped["best"]["block"][0], 32) << stepped["warnings"];
  EXPECT_EQ(stepped["equivalence"], "tested");
  EXPECT_TRUE(contains(stepped["holds_for"].dump(), "arg1=any"));
}

TEST_F(Capture, ReplaysLaunchesInTheirClusters) {
  if (device()["limits"]["max_cluster_blocks"] == 1) GTEST_SKIP() << "this GPU has no clusters";
  capture("clusters");
  const Json results = replay()["results"];
  EXPECT_EQ(results.size(), 2U);
  for (const Json& fixed : results) {
    EXPECT_EQ(statuses_by(fixed, "block_x"), "ok");
    EXPECT_EQ(fixed["verification"], "baseline");
    EXPECT_TRUE(has_warning(fixed, "nothing_to_tune"));
  }
  const Json result = replay({"--entry", "in_clusters", "--source", program + ".cu", "--param",
                              "block_x=64,cluster_x=4,2"})["results"][0];
  EXPECT_EQ(trial_with(result, R"("block_x": 64, "cluster_x": 4)")["status"], "ok");
  EXPECT_EQ(trial_with(result, R"("block_x": 64, "cluster_x": 2)")["status"], "wrong_output");
}

TEST_F(Capture, TunesEveryKindOfParameterFromTheSource) {
  capture("stages");
  const auto tuned = [&](const char* entry, Words flags, const char* shared_bytes = "4 * block_x") {
    flags.insert(flags.end(), {"--entry", entry, "--source", program + ".cu", "--param",
                               "block_x=128", "--shared-bytes", shared_bytes});
    return replay(flags)["results"][0];
  };
  const auto trial = [](const Json& result, const std::string& parameters) {
    return trial_with(result, R"("block_x": 128, )" + parameters);
  };

  const Json capped =
      tuned("staged", {"--param", "max_registers=0,32", "--param", "carveout=0,100"});
  EXPECT_EQ(count_status(capped, "ok"), 5U);
  EXPECT_GT(trial(capped, R"("max_registers": 0, "carveout": 100)")["registers"], 32);
  EXPECT_LE(trial(capped, R"("max_registers": 32, "carveout": 100)")["registers"], 32);
  EXPECT_LT(trial(capped, R"("max_registers": 32, "carveout": 0)")["blocks_per_sm"],
            trial(capped, R"("max_registers": 32, "carveout": 100)")["blocks_per_sm"]);

  const Json shared = tuned("staged", {"--param", "bytes_each=4,512,4096"}, "bytes_each * block_x");
  EXPECT_EQ(trial(shared, R"("bytes_each": 512)")["status"], "ok");
  EXPECT_EQ(trial(shared, R"("bytes_each": 512)")["shared_bytes"]["dynamic"], 65536);
  EXPECT_EQ(trial(shared, R"("bytes_each": 4096)")["status"], "illegal");

  const Json flagged = tuned("staged", {"--param", "F=-O3,-DSHIFT=1", "--flag", "{F}"});
  EXPECT_EQ(trial(flagged, R"("F": "-O3")")["status"], "ok");
  EXPECT_EQ(trial(flagged, R"("F": "-DSHIFT=1")")["status"], "wrong_output");

  const Json chosen = tuned("K", {"--param", "K=staged,unstaged"});
  EXPECT_EQ(trial(chosen, R"("K": "staged")")["status"], "ok");
  EXPECT_EQ(trial(chosen, R"("K": "unstaged")")["status"], "wrong_output");

  const Json repeated = tuned("staged", {"--param", "R=1,2000", "--arg", "repeats=R"});
  EXPECT_GT(median_us(trial(repeated, R"("R": 2000)")),
            2 * median_us(trial(repeated, R"("R": 1)")));
}

TEST_F(Capture, AForkedChildLeavesTheCaptureAlone) {
  EXPECT_EQ(get_entry(capture("forks"), "scale")["launches"], 5);
  expect_all_right(replay(), 2);
}

TEST_F(Capture, NamesWhatItCannotReplay) {
  capture("refused");
  const Json report = replay();
  expect_all_right(report, 1);
  for (const auto& [kernel, reason] : {std::pair{"adds<1>", "managed memory"},
                                       {"adds<2>", "mapped host memory"},
                                       {"adds<3>", "cooperative"},
                                       {"adds<4>", "graph"},
                                       {"from_texture", "texture"}})
    EXPECT_TRUE(contains(get_entry(report["not_replayed"], kernel)["reason"].dump(), reason));
}

TEST_F(Capture, DoesNotDeadlockKernelsThatWaitForEachOther) {
  const Json kernels = capture("handshake", {"--timeout", "200ms"});
  EXPECT_TRUE(contains(get_entry(kernels, "waits_for")["reason"].dump(), "it was still running"));
  EXPECT_TRUE(
      contains(get_entry(kernels, "raises")["reason"].dump(), "earlier work was still running"));
  EXPECT_LT(get_entry(kernels, "waits_for")["gpu_time_us"], 2e6);
}

TEST_F(Capture, KeepsWhatWasRecordedBeforeACrashAndJoinsTheProcessesOfAScript) {
  const Outcome outcome = cutune({"capture", "-o", "caps", "--", "sh", "-c",
                                  R"("$0" plain; exec "$0" variables plain abort)", program});
  EXPECT_EQ(outcome.exit_code, 134);
  EXPECT_TRUE(contains(outcome.err, "2 of 2 kernels captured"));
  expect_all_right(replay(), 2);
}

}  // namespace
}  // namespace cutune::test
