#include <cuda.h>

#include "support/project.h"

namespace cutune::test {
namespace {

using Analyze = Project;

constexpr const char* simple = "__global__ void k(float* out, int n) { out[0] = n; }";

std::string get_reason(const Json& result, const std::string& parameters) {
  const Json trial = trial_with(result, parameters);
  return trial["status"] == "illegal" ? trial["reason"].get<std::string>()
                                      : trial["status"].get<std::string>();
}

TEST_F(Analyze, ListsWarpMultiplesWithOccupancyAndNoTimes) {
  const Outcome outcome =
      cutune({"analyze", "--kernel", "saxpy", "--arch", "sm_86", "--sm-count", "82", "--json"});
  const Json result = outcome.result();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(count_status(result, "legal"), 32);
  EXPECT_EQ(result["device"]["compute_capability"], "8.6");
  EXPECT_FALSE(result.contains("best"));
  EXPECT_FALSE(contains(outcome.out, "time_us"));
  // An sm_86 SM holds 1536 threads in at most 16 blocks.
  EXPECT_NEAR(trial_with(result, R"("block_x": 1024)")["occupancy"], 2.0 / 3, 1e-9);
  EXPECT_EQ(trial_with(result, R"("block_x": 32)")["occupancy_limited_by"], Json({"blocks"}));
  EXPECT_NEAR(result["baseline"]["waves"], 65536.0 / (6 * 82), 1e-3);
  EXPECT_EQ(result["occupancy_choice"]["block"][0], 768);
}

TEST_F(Analyze, WorksForEveryArchitectureThatTheToolkitCompilesFor) {
  const Outcome outcome =
      shell(R"sh(for arch in $(nvcc --list-gpu-code | grep -Ev 'sm_([56].|7[02])$') sm_90a; do
      "$0" analyze saxpy --arch "$arch" | grep -q '32 of 32 legal' && echo good || echo bad "$arch"; done)sh");
  EXPECT_TRUE(contains(outcome.out, "good\ngood\ngood"));
  EXPECT_FALSE(contains(outcome.out, "bad"));
  const Outcome unknown = cutune({"analyze", "saxpy", "--arch", "sm_13"});
  EXPECT_EQ(unknown.exit_code, 2);
  EXPECT_TRUE(contains(unknown.err, "sm_90"));
}

TEST_F(Analyze, EveryBundledPluginAndExampleCompilesWithItsReference) {
  const Outcome outcome = shell(R"(for job in "$1"/kernels/*/ "$1"/configs/*/; do
      grep -q '"native"' "$job/job.json" && continue
      "$0" analyze "$job" --budget 1 >/dev/null && echo good || echo bad "$job"; done)",
                                {CUTUNE_SOURCE_DIR});
  EXPECT_TRUE(contains(outcome.out, "good"));
  EXPECT_FALSE(contains(outcome.out, "bad")) << outcome.err;
}

TEST_F(Analyze, AnExcludedLaunchNamesTheLimitThatItBreaks) {
  const Json result =
      run_job("analyze", simple, R"("variables": {"n": 1}, "threads": [1, 200000, 1],
      "parameters": {"block_x": [32, 2048], "block_y": [2, 4, 64], "block_z": [1, 128]})")
          .result();
  const auto reason = [&](int x, int y, int z) {
    return get_reason(result,
                      fmt::format(R"("block_x": {}, "block_y": {}, "block_z": {})", x, y, z));
  };
  EXPECT_EQ(reason(32, 4, 1), "legal");
  EXPECT_EQ(reason(2048, 4, 1), "block x is 2048, over the limit of 1024");
  EXPECT_EQ(reason(32, 4, 128), "block z is 128, over the limit of 64");
  EXPECT_EQ(reason(32, 64, 1), "2048 threads in a block, over the limit of 1024");
  EXPECT_EQ(reason(32, 2, 1), "grid y is 100000, over the limit of 65535");
  EXPECT_TRUE(
      trial_with(result, R"("block_x": 32, "block_y": 2, "block_z": 1)")["registers"].is_null());
}

TEST_F(Analyze, MoreThanTwoBillionElementsDoNotOverflow) {
  const Json result = cutune({"analyze", "saxpy", "--set", "n=2**36+1", "--json"}).result();
  EXPECT_EQ(get_reason(result, R"("block_x": 32)"),
            "grid x is 2147483649, over the limit of 2147483647");
  EXPECT_EQ(result["baseline"]["grid"][0], 268435457);
  const Outcome narrow =
      run_job("analyze", simple, R"("variables": {"n": "2**31"}, "threads": ["n"])");
  EXPECT_EQ(narrow.exit_code, 2);
  EXPECT_TRUE(contains(narrow.err, "2147483648 does not fit in its type, int"));
}

TEST_F(Analyze, LaunchBoundsExcludeLargerBlocksAndMoveTheBaseline) {
  const Json result =
      run_job("analyze", "__global__ void __launch_bounds__(128) k(int* out) { *out = 1; }",
              R"("threads": [1000])")
          .result();
  EXPECT_EQ(count_status(result, "legal"), 4);
  EXPECT_EQ(result["trials"].size(), 32);
  EXPECT_EQ(result["baseline"]["block"][0], 128);
  EXPECT_TRUE(contains(get_reason(result, R"("block_x": 160)"), "__launch_bounds__ of 128"));
}

TEST_F(Analyze, RegistersExcludeLargeBlocksUnlessTheyAreCapped) {
  const Json result =
      run_job(
          "analyze", R"(__global__ void k(float* x) {
        float v[100];
        for (int j = 0; j < 100; ++j) v[j] = x[j];
        while (v[0] > 0) for (int j = 0; j < 100; ++j) v[j] = v[j] * v[(j + 1) % 100] - 1;
        for (int j = 0; j < 100; ++j) x[j] = v[j];
      })",
          R"("threads": [1000], "parameters": {"block_x": [256, 1024], "max_registers": [0, 32]})")
          .result();
  EXPECT_TRUE(contains(get_reason(result, R"("block_x": 1024, "max_registers": 0)"),
                       "limit of 65536 registers"));
  EXPECT_EQ(result["baseline"]["occupancy_limited_by"], Json({"registers"}));
  const Json capped = trial_with(result, R"("block_x": 1024, "max_registers": 32)");
  EXPECT_EQ(capped["status"], "legal");
  EXPECT_GT(capped["spill_bytes"]["stores"], 0);
}

TEST_F(Analyze, SharedMemoryIsLegalUpToTheLastByte) {
  const Json result =
      run_job(
          "analyze",
          "__global__ void k(int* x) { __shared__ volatile int s[4]; s[*x] = 1; *x = s[1]; }",
          R"("threads": [1], "block": [1], "shared_bytes": "B", "parameters": {"B": [49152, 232432, 232433]})")
          .result();
  EXPECT_EQ(statuses_by(result, "B"), "legal legal illegal");
  EXPECT_EQ(get_reason(result, R"("B": 232433)"),
            "16 static and 232433 dynamic bytes of shared memory, over the limit of 232448");
}

TEST_F(Analyze, ClustersNeedHopperAndRoundTheGridUp) {
  const std::string job =
      R"("variables": {"n": 1000}, "threads": ["n"], "parameters": {"block_x": [32], "cluster_x": [1, 3, 32]})";
  const Json hopper = run_job("analyze", simple, job).result();
  EXPECT_EQ(statuses_by(hopper, "cluster_x"), "legal legal illegal");
  EXPECT_EQ(trial_with(hopper, R"("cluster_x": 3)")["grid"][0], 33);
  EXPECT_EQ(get_reason(run_job("analyze", simple, job, {"--arch", "sm_80"}).result(),
                       R"("cluster_x": 3)"),
            "sm_80 has no clusters");
}

TEST_F(Analyze, AKernelMayHaveAThousandArguments) {
  std::string source = "__global__ void k(";
  for (int i = 1; i < 1000; ++i) source += fmt::format("float* a{}, ", i);
  const Outcome outcome =
      run_job("analyze", source + "double last) { *a1 = last; }", R"("threads": [64])");
  EXPECT_TRUE(contains(outcome.err, "the argument last (double) has no value")) << outcome.err;
}

TEST_F(Analyze, AKernelsOwnRulesForClustersHold) {
  const auto statuses = [&](const std::string& attribute) {
    return statuses_by(
        run_job("analyze", "__global__ void " + attribute + " k(int* out) { *out = 1; }",
                R"("threads": [1024], "parameters": {"block_x": [32], "cluster_x": [1, 2, 4]})")
            .result(),
        "cluster_x");
  };
  EXPECT_EQ(statuses("__launch_bounds__(64, 1, 2)"), "legal legal illegal");
  EXPECT_EQ(statuses("__cluster_dims__()"), "legal legal legal");
}

#if CUDA_VERSION >= 13000
TEST_F(Analyze, TheGridOfAKernelWithABlockSizeCountsClusters) {
  const auto grid = [&](const std::string& launch) {
    const Json trial =
        run_job("analyze",
                "__block_size__((64, 1, 1), (2, 1, 1)) __global__ void k(int* out) { *out = 1; }",
                launch + R"(, "block": [64], "arguments": [{"count": 1}])")
            .result()["trials"][0];
    EXPECT_EQ(trial["status"], "legal");
    return trial["grid"][0];
  };
  EXPECT_EQ(grid(R"("threads": [577])"), 5);
  EXPECT_EQ(grid(R"("grid": [7])"), 7);
  cutune({"analyze", "job.json", "--arch", "sm_90", "--sm-count", "1", "-o", "report.json"});
  EXPECT_EQ(cutune({"report", "report.json", "--json"}).result()["trials"][0]["waves"], 14.0 / 32);
}
#endif

TEST_F(Analyze, TemplateArgumentsKernelsAndFlagsAreTunable) {
  const std::string source = R"(
      template <typename T, int N> __global__ void wide(float* x) { __shared__ volatile T s[N]; s[(int)*x] = 1; *x = s[0]; }
      __global__ void plain(float* x) { __shared__ volatile char s[SIZE]; s[(int)*x] = 1; *x = s[0]; }
      __global__ void other(double* x) { *x = 1; })";
  const auto shared = [](const Json& result, const char* which) {
    return trial_with(result, which)["shared_bytes"]["static"];
  };
  const Json templated =
      run_job("analyze", source, R"("entry": "wide", "threads": [1], "defines": {"SIZE": 8},
      "parameters": {"block_x": [32], "T": ["float", "double"], "N": [8, 16]})")
          .result();
  EXPECT_EQ(shared(templated, R"("T": "double", "N": 16)"), 128);
  EXPECT_EQ(shared(templated, R"("T": "float", "N": 8)"), 32);
  const Json chosen = run_job("analyze", source, R"("entry": "K", "threads": [1], "flags": ["{F}"],
      "parameters": {"block_x": [32], "K": ["plain", "wide<int, 4>", "other"], "F": ["-DSIZE=64", "-DSIZE=96 -lineinfo"]})")
                          .result();
  EXPECT_EQ(shared(chosen, R"("K": "plain", "F": "-DSIZE=96 -lineinfo")"), 96);
  EXPECT_EQ(shared(chosen, R"("K": "wide<int, 4>", "F": "-DSIZE=64")"), 16);
  EXPECT_EQ(get_reason(chosen, R"("K": "other", "F": "-DSIZE=64")"),
            "it takes (double*), but the arguments are (float*)");
  EXPECT_EQ(chosen["warnings"], Json::array());
}

TEST_F(Analyze, FlagsComeFromCompileCommands) {
  write("my include/size.h", "#define SIZE (4 * FACTOR)");
  write("src/k.cu",
        "#include <size.h>\n__global__ void k(char* x) { __shared__ volatile char s[SIZE]; s[*x] = "
        "1; *x = s[0]; }");
  write("build/includes.rsp", R"(-I"../my include")");
  write(
      "build/compile_commands.json",
      Json::array(
          {{{"directory", path("build")},
            {"file", "../src/k.cu"},
            {"command",
             R"(nvcc -forward-unknown-to-host-compiler -D FACTOR=25 --options-file includes.rsp )"
             R"(-O3 -std=c++17 "--generate-code=arch=compute_52,code=[sm_52]" -MD -MF k.d -x cu -c ../src/k.cu -o k.o)"}}})
          .dump());
  const Json result =
      cutune({"analyze", "src/k.cu", "--threads", "1", "--compile-commands", "build", "--json"})
          .result();
  EXPECT_EQ(result["baseline"]["shared_bytes"]["static"], 100);
}

TEST_F(Analyze, ABuildsFirstIncludesAndMacrosWithDashesArriveWhole) {
  write("in -c/found.h", "#define FOUND 1");
  write("found.h", "#error The build does not look in this directory.");
  write("k.cu", R"(static_assert(FOUND && sizeof(std::int8_t) == 1);
    static_assert(sizeof TEXT == 7 && LESS(5, 3) == 2);
    __global__ void k() {})");
  const Words command{"nvcc",     "-I../in -c", "-include",           "found.h",
                      "-include", "cstdint",    R"(-DTEXT="-O3 -g")", R"(-DLESS(a\,b)=(a -b))"};
  const Json entry{{"directory", path("build")}, {"file", "../k.cu"}, {"arguments", command}};
  write("build/compile_commands.json", Json::array({entry}).dump());
  const Outcome outcome =
      cutune({"analyze", "k.cu", "--threads", "1", "--compile-commands", "build"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;

  write("in -c/found.h", "#define FOUND false");
  EXPECT_TRUE(
      contains(cutune({"analyze", "k.cu", "--threads", "1", "--compile-commands", "build"}).err,
               "static assertion"));
}

TEST_F(Analyze, ATemplatesTunedArgumentAfterADefaultIsNeverDropped) {
  write("k.cu", R"(template <typename T = float, int TILE = 1> __global__ void k(T* x, int n) {
      __shared__ T s[TILE * 256];
      s[n] = x[0];
      x[1] = s[threadIdx.x];
    })");
  Words words{"analyze",  "k.cu",      "--set",   "n=1024", "--param",
              "TILE=1,4", "--threads", "n//TILE", "--json"};
  const Outcome refused = cutune(words);
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_TRUE(contains(refused.err, "TILE cannot reach k"));
  for (const Words& entry : {Words{"--entry", "k<float, TILE>"},
                             {"--entry", "k<float>"},
                             {"--entry", "K", "--param", "K=k", "--set", "T=float"}}) {
    Words given = words;
    given.insert(given.end(), entry.begin(), entry.end());
    EXPECT_EQ(
        trial_with(cutune(given).result(), R"("TILE": 4, "block_x": 64)")["shared_bytes"]["static"],
        4096)
        << entry[1];
  }
  write("k.cu", "template <int TILE = 4, int warp_size = 32> __global__ void k(int* x) {}");
  EXPECT_EQ(cutune({"analyze", "k.cu", "--threads", "1"}).exit_code, 0);
}

TEST_F(Analyze, AVariableReachesTheSourceWithTheTypeThatItWasWrittenIn) {
  const Outcome outcome = run_job(
      "analyze", R"(static_assert(1 / G > 0 && 1 / H > 0 && 1 / Q > 0 && N % 2 == 0 && M % 2 == 0);
      __global__ void k() {})",
      R"("variables": {"g": 2.0, "q": "4.", "n": 1e6, "m": 1.5e3}, "threads": ["n"],
         "macros": {"G": "g", "Q": "q", "N": "n"}, "defines": {"H": "{g}", "M": "{m}"})");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST_F(Analyze, AListOrAStringIsNoConstraint) {
  for (const char* constraint :
       {"block_x >= 128, block_x <= 256", "[block_x > 64]", "'block_x > 64'"}) {
    const Outcome outcome = cutune({"space", "saxpy", "--where", constraint});
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_TRUE(contains(outcome.err, "not a condition"));
  }
}

TEST_F(Analyze, ADeviceVariableMustBeListedAndInitListsIt) {
  write("k.cu",
        "__device__ float total; __global__ void k(float* x, int n, float gain) { "
        "atomicAdd(&total, gain * x[n]); }");
  EXPECT_TRUE(contains(cutune({"analyze", "k.cu", "--set", "n=64", "--arg", "gain=1"}).err,
                       "--fill total=0"));
  ASSERT_EQ(cutune({"init", "k.cu", "--param", "gain=1,2"}).exit_code, 0);
  const Outcome outcome = cutune({"analyze", "k.json"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Analyze, AnyDeviceVariableCanBeLeftAsItIs) {
  for (const std::string declaration :
       {"__device__ int* v;", "__managed__ int v;", "#if MODE\n__device__ int v;\n#endif"}) {
    write("k.cu", declaration + "\n__global__ void k(int* x) {\n#if MODE\n*x = !v++;\n#endif\n}");
    Words words{"analyze", "k.cu", "--threads", "64", "--param", "MODE=1,0", "--json"};
    EXPECT_TRUE(contains(cutune(words).err, "--compare v=none")) << declaration;
    words.insert(words.end(), {"--compare", "v=none"});
    EXPECT_EQ(count_status(cutune(words).result(), "legal"), 64) << declaration;
  }
}

TEST_F(Analyze, AnEntryMayCompareAndInitKeepsAFloat) {
  write("k.cu", "template <bool SMALL, int U> __global__ void k(int* x) { *x = SMALL * U; }");
  EXPECT_EQ(cutune({"analyze", "k.cu", "--threads", "64", "--entry", "k<A<4, U>", "--param", "A=2",
                    "--param", "U=3"})
                .exit_code,
            0);
  EXPECT_TRUE(
      contains(cutune({"init", "k.cu", "--entry", "k<true, 1>", "--set", "g=2.0", "-o", "-"}).out,
               R"("g": 2.0)"));
}

TEST_F(Analyze, TheOutputFileKeepsTheErrorInEachFormatThatHasProse) {
  for (const char* file : {"a.md", "a.txt", "A.MD"}) {
    EXPECT_EQ(cutune({"analyze", "saxpy", "--set", "n=64,1//0", "-o", file}).exit_code, 2);
    EXPECT_TRUE(contains(read(file), "The run failed:")) << file;
  }
  for (const char* file : {"-", "a.json.gz"})
    EXPECT_EQ(cutune({"analyze", "saxpy", "-o", file}).exit_code, 2);
  write("wide.json", std::string("\xFF\xFE{\0}\0", 6));
  EXPECT_TRUE(contains(cutune({"report", "wide.json"}).err, "UTF-16"));
}

TEST_F(Analyze, NoPartOfAMacroIsTakenForAFlag) {
  const std::string source = R"(constexpr int n = 5, w = 2;
    static_assert(LAST == 3);
    __global__ void k() {})";
  const Json entry{
      {"directory", path("")}, {"file", "k.cu"}, {"arguments", {"nvcc", "-DLAST=n -w"}}};
  write("compile_commands.json", Json::array({entry}).dump());
  for (const auto& [keys, flags] :
       std::vector<std::pair<std::string, Words>>{{"", {"-D", "LAST=n -w"}},
                                                  {"", {"--compile-commands", "."}},
                                                  {R"(, "defines": {"LAST": "n -w"})", {}},
                                                  {R"(, "flags": ["-O3 -D", "LAST=n -w"])", {}}}) {
    const Outcome outcome = run_job("analyze", source, R"("threads": [1])" + keys, flags);
    EXPECT_EQ(outcome.exit_code, 0) << keys << outcome.out;
  }
  EXPECT_EQ(cutune({"init", "k.cu", "-D", "LAST=n -w", "-o", "started.json"}).exit_code, 0);
  EXPECT_EQ(cutune({"analyze", "started.json", "--threads", "1"}).exit_code, 0);
}

TEST_F(Analyze, CompileCommandsAreReadAsNvccReadsThem) {
  write("inc/size.h", "#define FROM_HEADER 1");
  write("k.cu", R"(#include <size.h>
    template <int A, int B> constexpr int sum = A + B;
    static_assert(FROM_HEADER && FIRST && SECOND == 2 && HOST && OTHER == 3 && SUM == 9);
    static_assert(sizeof TEXT == 4);
    __global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); })");
  const Words command{"/opt/cuda/bin/nvcc",
                      "-DFIRST,SECOND=2",
                      R"(-DSUM=sum<4\,5>)",
                      R"(-DTEXT="a,b")",
                      "-Xcompiler",
                      "-fPIC,-DHOST -std=c++98",
                      "-Xcompiler=-DOTHER=3,-Iinc",
                      "--generate-code=arch=compute_90a,code=[sm_90a]"};
  const Json entry{{"directory", path("")}, {"file", "k.cu"}, {"arguments", command}};
  write("compile_commands.json", Json::array({entry}).dump());
  const Outcome outcome = cutune({"analyze", "k.cu", "--threads", "1", "--compile-commands", "."});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_TRUE(contains(cutune({"analyze", "k.cu", "--threads", "1", "-D", "A,B"}).err,
                       "'A,B' names several macros"));
}

}  // namespace
}  // namespace cutune::test
