#include <algorithm>

#include "compile/workspace.h"

namespace cutune::test {
namespace {

using Kernels = Workspace;
using KernelsInBoth = EitherCompiler;
CUTUNE_TEST_WITH_BOTH_COMPILERS(KernelsInBoth);

constexpr const char* divide =
    "__global__ void k(float* x) { x[0] = x[1] / x[2] + x[3] * x[4] + x[5]; }";

TEST_F(Kernels, AWholeProgramCompilesFromADirectoryWithAnyName) {
  const std::string directory = "my \"café\" $(dir) `x`, 100%/";
  write(directory + "sibling.h", "#pragma once\nconstexpr int factor = SCALE;");
  write(directory + "lib/far.h", "#include \"../sibling.h\"");
  write(directory + "system/outside.h", "using Index = int;");
  const auto file = write(directory + "main.cu", R"(
    #include <cstdint>
    #include <stdio.h>
    #include <cuda_fp16.h>
    #include <far.h>
    #include <outside.h>
    #include "sibling.h"
    static __global__ void k(__half* x, std::int64_t n) { x[n] = factor; printf(TEXT); }
    int main() { k<<<1, 1>>>(nullptr, Index()); }
  )");
  std::filesystem::create_directory(path(directory + "tmp"));
  set_environment("TMPDIR", path(directory + "tmp"));
  const auto built = kernel(
      Source(file, {path(directory + "lib")}, {"SCALE"}),
      variant("k", {{"SCALE", "2"}},
              {"-DTEXT=\"a, $(b) 'c'\"", "-lineinfo", "-isystem", path(directory + "system")}));
  EXPECT_EQ(built.compiler, "nvcc");
  EXPECT_TRUE(contains(built.cubin, "a, $(b) 'c'"));
}

TEST_F(Kernels, NvccTakesOverWhereNvrtcFails) {
  EXPECT_EQ(kernel(source(std::string("int host() { return 1; }\n") + divide)).compiler, "nvcc");
}

TEST_P(KernelsInBoth, ResourcesAreThoseOfTheEntry) {
  const Source code = source(R"(
    __global__ void other(int* x) { __shared__ int s[900]; s[*x] = 1; __syncthreads(); *x = s[1]; }
    namespace { __global__ void __launch_bounds__(128) __cluster_dims__(2, 1, 1) k(float* x, int n) {
      __shared__ float s[4];
      float kept[60];
      for (int i = 0; i < n; ++i) kept[i] = x[i * n];
      s[n] = kept[int(x[0])];
      __syncthreads();
      x[0] = s[1];
    }})");
  const CompiledKernel built = kernel(code);
  EXPECT_EQ(built.compiler, GetParam());
  EXPECT_GT(built.resources.registers, 8);
  EXPECT_EQ(built.resources.barriers, 1);
  EXPECT_EQ(built.resources.static_shared_bytes, 16);
  EXPECT_EQ(built.resources.stack_bytes, 240);
  EXPECT_EQ(built.resources.max_threads, 128);
  EXPECT_EQ(built.resources.required_cluster, (Dim3{2, 1, 1}));
  EXPECT_EQ(built.resources.required_block, Dim3{});
  EXPECT_TRUE(contains(built.cubin, built.symbol));
  for (const char* stranger : {"other", "cutune_entry", "cutune_fact", "cutune_probe"}) {
    EXPECT_FALSE(contains(built.cubin, stranger)) << stranger;
  }
}

TEST_P(KernelsInBoth, ARegisterCapCausesSpills) {
  Variant capped = variant();
  capped.max_registers = 24;
  const auto built = kernel(source(R"(__global__ void k(volatile float* x) {
      float kept[60];
      for (int i = 0; i < 60; ++i) kept[i] = x[i];
      for (int i = 0; i < 60; ++i) x[i] = kept[59 - i];
    })"),
                            capped);
  EXPECT_LE(built.resources.registers, 24);
  EXPECT_GT(built.resources.spill_store_bytes, 0);
  EXPECT_GT(built.resources.spill_load_bytes, 0);
}

TEST_P(KernelsInBoth, TheCodeHashIgnoresNamesButNotCodeOrData) {
  const Source code = source(R"(
    __device__ int table[2] = {1, DATA};
    __constant__ int factors[2] = {1, CONSTANT};
    extern "C" __global__ void a(int* x) { x[0] = table[x[1]] * factors[x[2]] + CODE; }
    template <int N> static __global__ void b(int* y) { y[0] = table[y[1]] * factors[y[2]] + CODE; }
  )",
                             {"DATA", "CONSTANT", "CODE"});
  const auto compute_hash = [&](const std::string& entry, Values values) {
    values.insert({{"DATA", "1"}, {"CONSTANT", "1"}, {"CODE", "1"}});
    return kernel(code, variant(entry, values)).code_hash;
  };
  const std::string first = compute_hash("a", {});
  EXPECT_EQ(compute_hash("b<7>", {}), first);
  for (const char* name : {"DATA", "CONSTANT", "CODE"})
    EXPECT_NE(compute_hash("a", {{name, "2"}}), first) << name;
}

TEST_F(Kernels, NoKernelsNameKeepsItsCodeOutOfTheHash) {
  for (const char* architecture : {"sm_90", "sm_100"}) {
    std::set<std::string> hashes;
    for (const std::string name : {"plain", "mercator", "debug_fill", "nv_debug_x"}) {
      const Source code =
          source("extern \"C\" __global__ void " + name + "(float* x) { *x *= SCALE; }", {"SCALE"});
      for (const char* scale : {"3.f", "5.f"}) {
        Variant which = variant(name, {{"SCALE", scale}}, {"-lineinfo"});
        which.architecture = architecture;
        hashes.insert(kernel(code, which).code_hash);
      }
    }
    EXPECT_EQ(hashes.size(), 2U) << architecture;
  }
}

TEST_F(Kernels, ARegisterCapGivesTheSameCodeUnderBothCompilers) {
  const std::string text = R"(__global__ void k(float* out, const float* in, int n, int m) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      float v[24];
      #pragma unroll
      for (int j = 0; j < 24; ++j) v[j] = in[i + j * m];
      for (int r = 0; r < n; ++r) {
        #pragma unroll
        for (int j = 0; j < 24; ++j) v[j] = v[j] * in[i + r * n + j * m] + v[(j + 1) % 24];
      }
      #pragma unroll
      for (int j = 0; j < 24; ++j) out[i + j * m] = v[j];
    })";
  Variant capped = variant();
  capped.max_registers = 32;
  const auto by_nvrtc = kernel(source(text), capped);
  const auto by_nvcc = kernel(source(text + "\nint main() {}"), capped);
  ASSERT_NE(by_nvrtc.compiler, by_nvcc.compiler);
  EXPECT_EQ(by_nvrtc.resources.spill_store_bytes, by_nvcc.resources.spill_store_bytes);
  EXPECT_EQ(by_nvrtc.resources.stack_bytes, by_nvcc.resources.stack_bytes);
}

TEST_P(KernelsInBoth, GlobalsAreTheMutableVariablesThatTheCodeReaches) {
  const auto built = kernel(source(R"(
    extern "C" __device__ int printf(const char*, ...);
    __device__ int counter, unused;
    __device__ const int table[3] = {1, 5, 3};
    __device__ __noinline__ float2 count(int i) { counter += table[i]; return {1, 2}; }
    __global__ void k(int i) { asm volatile("// }"); printf("%f", count(i).x); }
  )"));
  EXPECT_EQ(built.globals, std::vector<std::string>{"counter"});
}

TEST_P(KernelsInBoth, VariablesThatMayBeInputsOrOutputsAreNamedUntilTheyAreListed) {
  const Source code = source(R"(
    __device__ float total;
    __device__ int least = 1000, bins[4] = {0}, table[2] = {1, 5}, gain = 3;
    namespace cuda { __device__ int count; __constant__ int weights[2]; }
    __global__ void k(int i) {
      static int calls;
      total += table[i] * gain + cuda::weights[i] + ++calls;
      atomicMin(&least, bins[i]++ + cuda::count++);
    })");
  auto built = kernel(code);
  std::ranges::sort(built.unlisted_variables);
  using Names = std::vector<std::string>;
  EXPECT_EQ(built.unlisted_variables, Names({"bins", "cuda::count", "total"}));
  EXPECT_EQ(built.unset_constants, Names({"cuda::weights"}));
  Variant listing = variant();
  listing.symbols = {"bins", "cuda::count"};
  EXPECT_EQ(kernel(code, listing).unlisted_variables, Names({"total"}));
}

TEST_F(Kernels, ASourceThatAsksWhichCompilerItHasGetsNvcc) {
  for (const std::string macro : {"__NVCC__", "__GNUC__", "__linux__"})
    EXPECT_EQ(kernel(source("#ifdef " + macro + "\n#define A\n#endif\n" + divide)).compiler, "nvcc")
        << macro;
}

TEST_F(Kernels, HostOnlyFlagsKeepNvrtc) {
  const std::string plain = kernel(source(divide)).code_hash;
  const auto built = kernel(
      source(divide), variant("k", {},
                              {"", "-O3", "-std=c++11", "-Xcompiler", "-Wall,-fPIC", "-Xptxas -v",
                               "--expt-relaxed-constexpr", "-arch=sm_70", "-U", "X", "-m64"}));
  EXPECT_EQ(built.compiler, "nvrtc");
  EXPECT_EQ(built.code_hash, plain);
}

TEST_P(KernelsInBoth, FlagsThatChangeTheCodeTakeEffect) {
  std::set<std::string> hashes;
  for (const char* flag : {"", "-O3 --use_fast_math", "--fmad=false", "-Xptxas=-O0"}) {
    const auto built = kernel(source(divide), variant("k", {}, {flag}));
    EXPECT_EQ(built.compiler, GetParam()) << flag;
    EXPECT_TRUE(hashes.insert(built.code_hash).second) << flag;
  }
}

TEST_F(Kernels, AFlagThatNvrtcMightNotKnowGoesToNvcc) {
  EXPECT_EQ(kernel(source(divide), variant("k", {}, {"-G"})).compiler, "nvcc");
  EXPECT_TRUE(
      contains(compile(source(divide), variant("k", {}, {"--no-such"})).error, "--no-such"));
}

TEST_F(Kernels, AFlagIsNeverShellSyntax) {
  const Variant which = variant("k", {}, {"-Xcompiler", "-O2;true"});
  EXPECT_TRUE(contains(get_error_message([&] { compile(source(divide), which); }), "shell"));
}

TEST_P(KernelsInBoth, AMacroFlagReachesTheToolkitsHeaders) {
  const Source code = source(
      "#include <cuda_fp16.h>\n__global__ void k(__half* x) { *x = *x + *x; }\n"
      "#ifndef __CUDA_NO_HALF_CONVERSIONS__\n#error lost\n#endif\n"
      "__device__ __half h() { return 1.0f; }");
  EXPECT_TRUE(contains(compile(code, variant("k", {}, {"-D__CUDA_NO_HALF_CONVERSIONS__"})).error,
                       "no suitable constructor"));
}

TEST_F(Kernels, AWrongEntryIsExplainedInTheUsersTerms) {
  const Source code = source(R"(
    __global__ void saxpy(float*) {}
    __global__ void twice(int) {}
    __global__ void twice(float) {}
    template <class T, int N> __global__ void tiled(T*) { static_assert(N > 0, "no tile"); }
    __device__ void helper(int) {})");
  const Values explanations{{"saxpi", "Did you mean 'saxpy'?"},
                            {"twice", "more than one function"},
                            {"tiled", "tiled<T, N>"},
                            {"tiled<int, 0>", "no tile"},
                            {"helper", "has no __global__ function 'helper'"}};
  for (const auto& [entry, explanation] : explanations) {
    const std::string error = compile(code, variant(entry)).error;
    EXPECT_TRUE(contains(error, explanation));
    EXPECT_FALSE(contains(error, "cutune_")) << error;
    EXPECT_FALSE(contains(error, "cutune-probe")) << error;
  }
}

TEST_F(Kernels, TooMuchSharedMemoryIsReportedByPtxas) {
  const Source code = source(
      "__global__ void k(int* x) { __shared__ int s[99999]; s[*x] = 1; __syncthreads(); *x = s[1]; "
      "}");
  EXPECT_TRUE(contains(compile(code).error, "too much shared data"));
}

TEST_F(Kernels, EveryListedArchitectureCompiles) {
  const auto architectures = compiler().architectures();
  EXPECT_EQ(std::ranges::count(architectures, "sm_90"), 1);
  EXPECT_TRUE(contains(compiler().toolkit_version(), "."));
  for (const std::string& architecture : architectures) {
    const auto built = kernel(source(divide), {.entry = "k", .architecture = architecture});
    EXPECT_GT(built.resources.registers, 0) << architecture;
  }
}

}  // namespace
}  // namespace cutune::test
