// From a capture's files to a job, its buffers and its report.
#include "capture/replay.h"

#include "job/input/capture_file.h"
#include "job/input/kernel_name.h"

namespace cutune::test {
namespace {

TEST(KernelName, GivesTheNameTheTemplateArgumentsAndTheBuiltInTypes) {
  const KernelName name("_ZN2ns4blurIfLi4EEEvPKT_P6float4St4pairIifEPPfm");
  EXPECT_EQ(name.name, "ns::blur");
  EXPECT_EQ(name.template_arguments, Words({"float", "4"}));
  EXPECT_EQ(name.brief(), "blur<float, 4>");
  ASSERT_EQ(name.parameters.size(), 5U);
  EXPECT_EQ(name.parameters[0].element().scalar, Scalar::f32);
  EXPECT_TRUE(name.parameters[0].element().is_const);
  EXPECT_FALSE(name.parameters[1].element().is_const);
  EXPECT_EQ(name.parameters[1].element().size, 16U);
  EXPECT_EQ(name.parameters[2].kind, Type::Kind::opaque);
  EXPECT_EQ(name.parameters[3].element().kind, Type::Kind::opaque);
  EXPECT_EQ(name.parameters[4].scalar, Scalar::u64);
  EXPECT_EQ(KernelName("plain_c").name, "plain_c");
  EXPECT_EQ(KernelName("a\x1b[2J").brief(), "a?[2J");
}

TEST_F(Replay, PointersBecomeOffsetsAndMemoryHasATypeOnlyWhereAllPointersAgree) {
  // k(float*, float*, int*, S), where the second and third share a pool.
  const Job job = job_with("_Z1kPfS_Pi1S",
                           {packed(base + 16), packed(base + 4096), packed(base + 4352),
                            packed(std::int64_t{99}, base + 8192 + 64)},
                           {region(0, 512), region(4096, 1024), region(8192, 64)});
  const CapturedBinding binding = bind(job);
  const Launch launch = binding.original("");
  EXPECT_EQ(launch.arguments[0].bytes, packed(std::int64_t{16}));
  EXPECT_EQ(launch.arguments[3].bytes, packed(std::int64_t{99}, std::int64_t{64}));
  EXPECT_EQ(launch.arguments[3].slots, std::vector<BufferSlot>({{8, 2}}));
  EXPECT_EQ(binding.buffers()[0].fields[0].scalar, Scalar::f32);
  EXPECT_EQ(binding.compared_as_bits(), Words({"arg1", "arg3_8"}));
}

TEST_F(Replay, WordsThatCouldMeanTwoThingsGetAReadingForEach) {
  const Job touching = job_with("k", {packed(base), packed(base + 512), packed(base + 512)},
                                {region(0, 512), region(512, 512)});
  const std::vector<PointerInterpretation> readings =
      list_pointer_interpretations(touching.captured->recording);
  ASSERT_EQ(readings.size(), 2U);
  EXPECT_EQ(bind(touching, readings[0]).original("").arguments[1].slots[0].buffer, 1U);
  const Launch as_range = bind(touching, readings[1]).original("");
  EXPECT_EQ(as_range.arguments[1].slots[0].buffer, 0U);
  EXPECT_EQ(as_range.arguments[2].slots[0].buffer, 1U);

  const Job sparse = job_with("k", {packed(base)}, {region(0, 1 << 20, 1), region(1 << 21, 64, 1)});
  EXPECT_FALSE(bind(sparse).buffers()[0].holds_pointers);
  EXPECT_TRUE(bind(sparse).buffers()[1].holds_pointers);
  EXPECT_TRUE(bind(sparse, list_pointer_interpretations(sparse.captured->recording).at(1))
                  .buffers()[0]
                  .holds_pointers);
}

TEST_F(Replay, WithNoSourceEveryBlockGivesTheSameThreadsOnEachAxis) {
  save({kernel("flat", {100, 1, 1}, {35, 1, 1}), kernel("square", {16, 4, 1}, {6, 10, 1})});
  const Json results = run("analyze").json().at("results");
  EXPECT_EQ(results[0]["trials"].size(), 12U);  // The divisors of 3500 from 32 to 1024.
  for (const Json& trial : results[1]["trials"]) {
    const Dim3 block = trial["block"];
    const Dim3 grid = trial["grid"];
    EXPECT_EQ(Dim3({block[0] * grid[0], block[1] * grid[1], volume(block) % 32}),
              Dim3({96, 40, 0}));
  }
  EXPECT_EQ(results[1]["baseline"]["block"], Json({16, 4, 1}));
  const Json listed = run("analyze", {"--entry", "flat", "--param", "block_x=64"}).result();
  EXPECT_TRUE(
      contains(trial_with(listed, R"("block_x": 64)")["reason"].dump(), "exactly 3500 threads"));
}

TEST_F(Replay, ASweepNamesWhatWasNotCapturedWhereverTheCaptureStandsInIt) {
  save({kernel("good", {32, 1, 1}, {32, 1, 1}),
        {.symbol = "other", .launches = 1, .reason = "why"}});
  run_job("space", scripted_kernel, job("100", "fine"));
  write("sweep.json", R"({"sweep": [{"kernel": "job.json"}, {"kernel": "./caps"}]})");
  EXPECT_EQ(cutune({"sweep.json", "--json"}).json().at("not_replayed").size(), 1U);
  write("sweep.json", R"({"sweep": [{"kernel": "./caps", "entry": "good"}]})");
  EXPECT_FALSE(cutune({"sweep.json", "--json"}).json().contains("not_replayed"));
}

TEST_F(Replay, AKernelThatCannotBeVerifiedGetsNoBestAndCostsTheOthersNothing) {
  save({kernel("good", {32, 1, 1}, {32, 1, 1}),
        kernel("bad", {32, 1, 1}, {32, 1, 1}, Act::wrong),
        {.symbol = "other",
         .launches = 1,
         .gpu_ns = 2'000'000,
         .reason = "it is given managed memory"}});
  const Outcome outcome = run("tune", {"-o", "report.json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  const Json report = outcome.json();
  EXPECT_EQ(report["results"][0]["captured"]["share_of_gpu_time"], 0.25);
  EXPECT_TRUE(report["results"][0].contains("best"));
  EXPECT_FALSE(report["results"][1].contains("best"));
  EXPECT_TRUE(contains(report["results"][1]["failure"].dump(), "cannot verify"));
  EXPECT_EQ(report["not_replayed"][0]["reason"], "it is given managed memory");
  EXPECT_EQ(cutune({"report", "report.json", "--json"}).json(), report);
  EXPECT_EQ(run("tune", {"--entry", "bad"}).exit_code, 4);
  EXPECT_TRUE(contains(run("tune", {"--compare", "arg0=none"}).err, "choose it with --entry"));
}

TEST_F(Replay, TheSummaryRanksKernelsByWhatTheWholeProgramWouldSave) {
  write("k.cu",
        "__global__ void rare(float*, float us, int, int n) {}\n"
        "__global__ void often(float*, float us, int, int n) {}\n");
  Kernel often = kernel("_Z5oftenPffii", {32, 1, 1}, {32, 1, 1});
  often.gpu_ns = 9'000'000;
  save({kernel("_Z4rarePffii", {32, 1, 1}, {32, 1, 1}), often});
  const Outcome outcome = cutune({"--kernel", "caps", "--source", "k.cu", "--param", "block_x=64",
                                  "--arg", "us=n - 3", "-o", "report.json"});
  const std::string summary = outcome.out.substr(outcome.out.find("What tuning would save"));
  EXPECT_LT(summary.find("often"), summary.find("rare")) << summary;
  EXPECT_TRUE(contains(summary, "verified on the captured input"));
  EXPECT_NEAR(Json::parse(read("report.json"))["results"][1]["captured"]["saving_us"], 1800, 20);
  EXPECT_TRUE(contains(cutune({"report", "report.json"}).out, summary));
}

TEST_F(Replay, TheReportIsWrittenThoughStdoutsReaderHasGone) {
  save({kernel("k", {32, 1, 1}, {32, 1, 1})});
  shell(R"(exec 3> >(:); wait $!; "$0" --kernel caps -o report.json >&3)");
  ASSERT_TRUE(exists(path("report.json")));
  EXPECT_TRUE(Json::parse(read("report.json"))["results"][0].contains("best"));
}

TEST_F(Replay, AnIndexOfVersion1OpensWhole) {
  const std::string index = R"({"format_version": 1, "data": "data", "kernels": [
    {"symbol": "_Z5scalePff", "launches": 5, "gpu_ns": 12000, "block": [32, 2, 1], "grid": [8, 4, 1],
     "recording": {
       "launch": 2, "code": "1-9.bin", "architecture": "sm_90", "cluster": [2, 1, 1],
       "dynamic_shared_bytes": 64, "carveout": 50, "registers": 10, "static_shared_bytes": 16,
       "stack_bytes": 8, "max_threads": 512, "required_cluster": [0, 0, 0],
       "arguments": ["00000000007f0000", "0000c03f"],
       "memory": [
         {"address": 4096, "bytes": 4, "before": "2-4.bin", "after": "2-4.bin", "pointers": 0, "constant_variable": "c"},
         {"address": 8192, "bytes": 8, "before": "3-8.bin", "after": "4-8.bin", "pointers": 1, "device_variable": "d"},
         {"address": 139637976727552, "bytes": 8, "before": "3-8.bin", "after": "5-8.bin", "pointers": 0}]}},
    {"symbol": "other", "launches": 1, "gpu_ns": 0, "block": [1, 1, 1], "grid": [1, 1, 1], "reason": "why"}]})";
  write("index.json", index);
  EXPECT_EQ(Json::parse(capture::serialize_index(read_capture(path("index.json")))),
            Json::parse(index));
}

TEST_F(Replay, FlagsThatCannotApplyAndDamagedFilesAreRejectedWithTheCause) {
  save({kernel("k", {32, 1, 1}, {32, 1, 1})});
  const auto rejection = [&](const Words& flags) {
    const Outcome outcome = run("analyze", flags);
    EXPECT_EQ(outcome.exit_code, 2) << outcome.err;
    return outcome.err;
  };
  EXPECT_TRUE(contains(rejection({"--param", "TILE=1,2"}), "--source"));
  EXPECT_TRUE(contains(rejection({"--set", "n=5"}), "cannot be used with a capture"));
  EXPECT_TRUE(contains(rejection({"--entry", "j"}), "Its kernels are: k"));
  EXPECT_TRUE(contains(rejection({"--type", "flaot"}), "not 'flaot'"));
  EXPECT_TRUE(contains(rejection({"--type", "x=float"}), "it has arg0"));
  EXPECT_TRUE(contains(rejection({"--arch", "sm_86"}), "captured on sm_90"));
  write("k.cu", R"(extern "C" __global__ void k(float* x) {})");
  EXPECT_TRUE(contains(rejection({"--source", "k.cu"}), "takes other arguments"));
  write("caps/data/512", "cut");
  EXPECT_TRUE(contains(rejection({}), "should have 512 bytes"));
  const Json index = Json::parse(read("caps/cutune-capture.json"));
  for (const auto& [place, value, cause] :
       {std::tuple{"/format_version", Json(2), "reads version 1"},
        {"/kernels/0/recording/code", "../../secret", "plain name"},
        {"/kernels/0/recording/arguments/0", "0g", "hexadecimal"},
        {"/kernels/0/block/0", 0, "expected 1 to 1024"}}) {
    Json changed = index;
    changed[Json::json_pointer(place)] = value;
    write("caps/cutune-capture.json", changed.dump());
    EXPECT_TRUE(contains(rejection({}), cause));
  }
}

TEST_F(Replay, ALaunchThatFewerBlocksCouldStandInForVerifiesNothing) {
  environment["SCRIPTED_GPU"] = "writes_little";
  save({kernel("k", {32, 1, 1}, {64, 1, 1})});
  const Outcome outcome = run("tune");
  EXPECT_EQ(outcome.exit_code, 4);
  EXPECT_TRUE(contains(outcome.err, "skipping work would not show"));
  EXPECT_FALSE(outcome.result().contains("best"));
}

TEST_F(Replay, AKernelThatCannotTakeChangedDataIsStillTunedOnItsOwn) {
  environment["SCRIPTED_GPU"] = "chokes_on_nudges";
  save({kernel("k", {32, 1, 1}, {64, 1, 1})});
  const Json result = run("tune").result();
  EXPECT_EQ(count_status(result, "ok"), result["trials"].size());
  EXPECT_EQ(result["verification"], "baseline");
}

}  // namespace
}  // namespace cutune::test
