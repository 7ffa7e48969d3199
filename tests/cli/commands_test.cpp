#include "support/project.h"

namespace cutune::test {
namespace {

using Commands = Project;

constexpr const char* ordinary_program = R"(
#include <cstdint>
#include <stdio.h>
#include <vector>
#include "scale.h"
namespace image {
__global__ void brighten(uint8_t* out, const uint8_t* in, int height, int width, float gain) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = scale(in[y * width + x], gain);
}
}
int main() { std::vector<int> v(3); image::brighten<<<1, 1>>>(0, 0, 0, 0, 1); printf("done\n"); })";

TEST_F(Commands, AnOrdinaryProgramNeedsOnlyItsSizesAndValues) {
  write("app/main.cu", ordinary_program);
  write("app/scale.h", "__device__ inline float scale(float v, float gain) { return v * gain; }");
  const Json result = cutune({"analyze", "--kernel", "app/main.cu", "--set", "width=640,height=480",
                              "--arg", "gain=1.5", "--json"})
                          .result();
  EXPECT_EQ(result["entry"], "image::brighten");
  EXPECT_EQ(result["baseline"]["compiler"], "nvcc");
  EXPECT_EQ(result["baseline"]["block"], Json({16, 16, 1}));
  EXPECT_EQ(result["baseline"]["grid"], Json({40, 30, 1}));
  EXPECT_TRUE(contains(cutune({"analyze", "app/main.cu"}).err, "how large is the problem?"));
  EXPECT_TRUE(
      contains(cutune({"analyze", "app/main.cu", "--set", "width=1,height=1"}).err, "--set gain="));
  EXPECT_TRUE(contains(
      cutune({"analyze", "app/main.cu", "--set", "width=1,height=1", "--arg", "gian=1"}).err,
      "Did you mean 'gain'?"));
}

TEST_F(Commands, ASourceWithSeveralKernelsNeedsAnEntry) {
  write("two.cu",
        "__global__ void a(int* x) { x[0] = gridDim.x; }\n__global__ void b(int* x) { extern "
        "__shared__ int s[]; *x = *s; }");
  EXPECT_TRUE(
      contains(cutune({"analyze", "two.cu", "--set", "n=9"}).err, "choose one with --entry: a, b"));
  EXPECT_TRUE(contains(cutune({"analyze", "two.cu", "--set", "n=9", "--entry", "b"}).err,
                       "--shared-bytes"));
  const Json strided =
      cutune({"analyze", "two.cu", "--set", "n=1e8", "--entry", "a", "--sm-count", "50", "--json"})
          .result();
  EXPECT_EQ(trial_with(strided, R"("block_x": 64, "blocks_per_sm": 4)")["grid"][0], 200);
  EXPECT_EQ(strided["baseline"]["grid"][0], 390625);
}

TEST_F(Commands, AConstantThatNothingSetsIsRejectedUntilItIsGivenContents) {
  write("k.cu",
        "namespace img { __constant__ float mask[3]; __constant__ int fixed = 2; __constant__ int "
        "unread;\n"
        "__global__ void k(float* x) { *x = mask[threadIdx.x % 3] * fixed; } }");
  const Outcome unset = cutune({"analyze", "k.cu", "--set", "n=9"});
  EXPECT_EQ(unset.exit_code, 2);
  EXPECT_TRUE(contains(
      unset.err, "variable img::mask, which nothing sets. Give it contents: --fill mask=random"));
  EXPECT_EQ(cutune({"analyze", "k.cu", "--set", "n=9", "--fill", "mask=random"}).exit_code, 0);
  EXPECT_TRUE(contains(cutune({"analyze", "k.cu", "--set", "n=9", "--arg", "mask=1,2"}).err,
                       "holds 3 numbers"));
  EXPECT_TRUE(
      contains(cutune({"init", "k.cu", "-o", "-"}).out, R"("symbols": [{"name": "img::mask"}])"));
}

TEST_F(Commands, WhatWasGuessedIsShownAndWhatIsMissingIsSpeltOut) {
  write("k.cu",
        "struct P { int n; float dt; };\ntemplate <int B> __global__ void k(float* x, P p) { *x = "
        "p.dt * B * gridDim.x; }");
  const auto analyze = [&](Words words) {
    words.insert(words.begin(), {"analyze", "k.cu", "--set", "n=1e6", "--budget", "1"});
    return cutune(words);
  };
  EXPECT_TRUE(contains(analyze({}).err, "k is a template of <B>"));
  EXPECT_TRUE(contains(analyze({"--entry", "k<block_x>"}).err, "--arg 'p=[n, dt]'"));
  const Json result = analyze({"--entry", "k<1>", "--arg", "p=[n, 0.1]", "--baseline",
                               "blocks_per_sm=120/sm_count", "--sm-count", "132", "--json"})
                          .result();
  EXPECT_EQ(result["baseline"]["grid"][0], 120);
  EXPECT_EQ(result["assumptions"],
            Json({"--threads n", "one element for each thread in x", "the baseline block_x=256"}));
}

TEST_F(Commands, InitWritesAJobThatRunsAndNeverOverwritesOne) {
  write("app/k.cu", R"(struct Mesh { float* values; int nx, ny; float2 origin; };
      template <int STEPS> __global__ void relax(Mesh mesh, void* spare, double rate) {
        mesh.values[threadIdx.y * mesh.nx + threadIdx.x] *= rate * STEPS;
      })");
  ASSERT_EQ(cutune({"init", "app/k.cu", "--param", "STEPS=1,2"}).exit_code, 0);
  const std::string job = read("app/k.json");
  EXPECT_TRUE(contains(job, R"("threads": ["nx", "ny"])"));
  EXPECT_TRUE(contains(job, R"({"name": "values", "count": "nx * ny"})"));
  EXPECT_EQ(cutune({"analyze", "app/k.json", "--json"}).result()["baseline"]["grid"],
            Json({128, 128, 1}));
  EXPECT_EQ(cutune({"init", "app/k.cu", "--param", "STEPS=3"}).exit_code, 2);
  EXPECT_EQ(read("app/k.json"), job);
}

TEST_F(Commands, InitKeepsAGivenGridAndAnArgumentThatIsTuned) {
  write("k.cu", R"(__global__ void k(float* x, int n, int K) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) x[i] = K;
      })");
  ASSERT_EQ(cutune({"init", "k.cu", "--grid", "100", "--param", "K=1,2"}).exit_code, 0);
  EXPECT_TRUE(contains(read("k.json"), R"({"name": "K", "value": "K"})"));
  const Json result = cutune({"analyze", "k.json", "--json"}).result();
  EXPECT_EQ(trial_with(result, R"("K": 2, "block_x": 64)")["grid"][0], 100);
}

TEST_F(Commands, PluginsAreFoundByNameOnThePathOrByTheirDirectory) {
  write("mine/saxpy/job.json",
        R"({"description": "my own", "threads": [1], "parameters": {"block_x": [32, 64]}})");
  write("mine/broken/job.json", "{");
  EXPECT_EQ(cutune({"space", "saxpy", "--json"}).json()["valid"], 32);
  EXPECT_EQ(cutune({"space", "mine/saxpy/", "--json"}).json()["valid"], 2);
  environment["CUTUNE_PLUGIN_PATH"] = "/nowhere:" + path("mine").string();
  EXPECT_EQ(cutune({"space", "saxpy", "--json"}).json()["valid"], 2);
  const std::string list = cutune({"list"}).out;
  for (const char* part : {"my own", "cannot be read", "reduce", "transpose", "stencil3d"})
    EXPECT_TRUE(contains(list, part));
}

TEST_F(Commands, SpaceCountsDefaultBlocksParametersAndConstraints) {
  EXPECT_EQ(cutune({"space", "saxpy", "--json"}).json(), Json({{"cartesian", 37}, {"valid", 32}}));
  EXPECT_EQ(cutune({"space", "saxpy", "--param", "A=[1, 2, 2],range(5, 8)", "--where",
                    "block_x * A <= 128", "--json"})
                .json()["valid"],
            6);
}

TEST_F(Commands, BadUsageExitsTwoWithOneJsonErrorThatNamesTheCause) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--kernel", "saxpi"}, "Did you mean 'saxpy'?"},
      {{"anlyze", "saxpy"}, "Did you mean 'analyze'?"},
      {{"saxpy", "--budgit", "3"}, "Did you mean '--budget'?"},
      {{"saxpy", "--budget", "0"}, "at least 1"},
      {{"saxpy", "--timeout", "soon"}, "such as 500ms"},
      {{"saxpy", "--cache", "hot"}, "cold,warm"},
      {{"saxpy", "--set", "N=4"}, "Did you mean 'n'?"},
      {{"saxpy", "--set", "4"}, "NAME=VALUE"},
      {{"analyze", "saxpy", "--set", "n=2^^4"}, "--set n"},
      {{"analyze", "saxpy", "--baseline", "blok_x=64"}, "Did you mean 'block_x'?"},
      {{"tune"}, "--kernel is required"},
  };
  for (auto [words, cause] : cases) {
    words.emplace_back("--json");
    const Outcome outcome = cutune(words);
    EXPECT_EQ(outcome.exit_code, 2) << cause;
    EXPECT_TRUE(contains(outcome.json()["error"]["message"].get<std::string>(), cause));
  }
}

TEST_F(Commands, HelpAndVersionGoToStdoutAndAFullDiskIsAnError) {
  EXPECT_TRUE(contains(cutune({}).out, "analyze"));
  EXPECT_TRUE(contains(cutune({"tune", "--help"}).out, "--cache"));
  EXPECT_EQ(cutune({"--version"}).out, "cutune " CUTUNE_VERSION "\n");
  EXPECT_EQ(shell(R"("$0" list >/dev/full)").exit_code, 1);
}

}  // namespace
}  // namespace cutune::test
