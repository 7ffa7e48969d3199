#include "compile/workspace.h"

namespace cutune::test {
namespace {

using Parameters = Workspace;
using ParametersInBoth = EitherCompiler;
CUTUNE_TEST_WITH_BOTH_COMPILERS(ParametersInBoth);

/// A kernel whose shared memory is as many bytes as `size`.
std::string sized_by(const std::string& size) {
  return "__global__ void k(char* x) { __shared__ char s[" + size +
         "]; s[x[0]] = x[1]; __syncthreads(); x[2] = s[x[3]]; }\n";
}

TEST_F(Parameters, ReplaceTheSourcesOwnValue) {
  for (const std::string own : {
           "#define TILE 16",
           "#define TILE \\\n 16 // two lines\n#undef TILE\n#define TILE 8",
           "#ifndef TILE\n#define TILE 16\n#endif",
           "constexpr int TILE = 16;",
           "static const unsigned OTHER = (1, 2), TILE = OTHER * 8, LAST = 3;",
           "constexpr int OTHER{1}, TILE{16};",
           "enum { OTHER, TILE = 16, LAST };",
           "#ifndef TILE\nconstexpr int TILE = 16;\n#endif",
           "#ifndef kernel_tuner\nconst int TILE = 16;\n#endif",
       }) {
    const auto built = kernel(source(own + "\n" + sized_by("TILE"), {"TILE"}),
                              variant("k", {{"TILE", "64"}}, {"-Dkernel_tuner"}));
    EXPECT_EQ(built.resources.static_shared_bytes, 64) << own;
  }
}

TEST_F(Parameters, KeepTheTypeAndTheScopeOfAConstant) {
  const Source code = source("struct Config { static constexpr float SCALE = 1; };\n" +
                                 sized_by("int(Config::SCALE / 2 * 8)"),
                             {"SCALE"});
  EXPECT_EQ(kernel(code, variant("k", {{"SCALE", "3"}})).resources.static_shared_bytes, 12);
  EXPECT_EQ(kernel(code).resources.static_shared_bytes, 4);
}

TEST_F(Parameters, ReplaceTheSourcesOwnType) {
  for (const std::string own : {"using T = float;", "typedef unsigned int T;", "#define T float"}) {
    const auto built = kernel(source(own + "\n__global__ void k(const T* x) {}", {"T"}),
                              variant("k", {{"T", "double"}}));
    EXPECT_EQ(built.parameter_types.at(0), "double*") << own;
  }
}

TEST_P(ParametersInBoth, LeaveATemplatesDeclarationAlone) {
  for (const std::string own : {"#define N 16", "constexpr int N = 16;"}) {
    const Source code =
        source(own + "\nconstexpr int twice = 2 * N;\ntemplate <class T, int N>\n" +
                   sized_by("N * sizeof(T) + twice") + "static_assert(N == 4, \"\");",
               {"T", "N", "I"});
    const auto built = kernel(code, variant("k<T, N * 2>", {{"T", "int"}, {"N", "4"}, {"I", "1"}}));
    EXPECT_EQ(built.compiler, GetParam());
    EXPECT_EQ(built.resources.static_shared_bytes, 40) << own;
  }
}

TEST_F(Parameters, LeaveHostVariablesOfTheSameNameAlone) {
  const Source code =
      source(sized_by("size") + "int main() { int size = 3; return size; }", {"size"});
  EXPECT_EQ(kernel(code, variant("k", {{"size", "32"}})).resources.static_shared_bytes, 32);
}

TEST_F(Parameters, SwitchOffAnIfdefWithZero) {
  const Source code =
      source("#ifdef BIG\n" + sized_by("64") + "#else\n" + sized_by("8") + "#endif", {"BIG"});
  EXPECT_EQ(kernel(code, variant("k", {{"BIG", "0"}})).resources.static_shared_bytes, 8);
  EXPECT_EQ(kernel(code, variant("k", {{"BIG", "1"}})).resources.static_shared_bytes, 64);
}

TEST_F(Parameters, SwitchOffAnIfdefThoughTokensArePasted) {
  const Source code = source("#define JOIN(a, b) a##b\nconstexpr int VEC = 4;\n#ifdef VEC4\n" +
                                 sized_by("64") + "#else\n" + sized_by("8") + "#endif",
                             {"VEC4"});
  EXPECT_EQ(kernel(code, variant("k", {{"VEC4", "0"}})).resources.static_shared_bytes, 8);
}

TEST_F(Parameters, ReplaceAKernelsOwnConstantOrAreRejected) {
  const auto with_local = [&](const std::string& initializer) {
    std::string text = sized_by("TILE");
    text.insert(text.find('{') + 1, "const int TILE = " + initializer + ";");
    return source("constexpr int usual = 16; struct S { enum { tile = 16 }; };\n" + text, {"TILE"});
  };
  for (const char* initializer :
       {"usual", "256 / sizeof(float4)", "2 * usual * usual", "(31 & usual) + usual"})
    EXPECT_EQ(kernel(with_local(initializer), variant("k", {{"TILE", "64"}}))
                  .resources.static_shared_bytes,
              64)
        << initializer;
  EXPECT_TRUE(contains(get_error_message([&] { with_local("S::tile"); }), "Make it constexpr"));
}

TEST_F(Parameters, LeaveALocalThatIsKnownOnlyAtRunTimeAlone) {
  for (const std::string initializer :
       {"n / 2", "group.size()", "blockDim.x", "x[0]", "same / 2"}) {
    const Source code = source(
        "struct Group { static constexpr int n = 8; __device__ int size(); };\n"
        "__global__ void k(int* x, int n, Group group) { int& same = n; const int TILE = " +
            initializer + "; *x = TILE; }",
        {"TILE"});
    EXPECT_FALSE(code.uses("TILE")) << initializer;
  }
}

TEST_F(Parameters, TakeThePlaceOfDefaultsThatTuningSwitchesOff) {
  for (const std::string guard : {"#ifndef kernel_tuner", "#if !TUNING"}) {
    const Source code = source(guard +
                                   "\n#if __CUDA_ARCH__ >= 800\nconstexpr int B = "
                                   "1;\n#else\nconstexpr int B = 2;\n#endif\n#endif\n" +
                                   sized_by("B"),
                               {"B", "TUNING"});
    EXPECT_EQ(kernel(code, variant("k", {{"B", "32"}, {"TUNING", "1"}}, {"-Dkernel_tuner"}))
                  .resources.static_shared_bytes,
              32)
        << guard;
  }
}

TEST_F(Parameters, KeepTheTypeOfAConstantUnderAnotherParametersCondition) {
  for (const std::string own :
       {"#if MODE\nconstexpr float SCALE = 1;\n#endif\n",
        "#ifdef MODE\nconstexpr double SCALE = 1;\n#else\nconstexpr float SCALE = 1;\n#endif\n"}) {
    const Source code = source(own + sized_by("int(SCALE / 2 * 8)"), {"MODE", "SCALE"});
    EXPECT_EQ(
        kernel(code, variant("k", {{"MODE", "1"}, {"SCALE", "3"}})).resources.static_shared_bytes,
        12)
        << own;
  }
  const Source guarded = source(
      "#ifndef A\nconst int A = 1;\nconst int B = 1;\n#endif\n" + sized_by("A * B"), {"A", "B"});
  EXPECT_EQ(kernel(guarded, variant("k", {{"A", "4"}, {"B", "8"}})).resources.static_shared_bytes,
            32);
}

TEST_F(Parameters, ReachTheCodeThroughAFlagOrAnotherValue) {
  const Source code = source(sized_by("FLAG + A"), {"A", "B"});
  const Variant which = variant("k", {{"A", "B * 2"}, {"B", "8"}}, {"-DFLAG=(B + 8)", "-DA=1"});
  EXPECT_EQ(kernel(code, which).resources.static_shared_bytes, 32);
}

TEST_F(Parameters, ChooseBetweenKernels) {
  const Source code = source(
      "__global__ void a(int*) {}\ntemplate <int N = 1> __global__ void b(float*) {}", {"K"});
  EXPECT_EQ(kernel(code, variant("K", {{"K", "a"}})).parameter_types.at(0), "int*");
  EXPECT_EQ(kernel(code, variant("K", {{"K", "b"}})).parameter_types.at(0), "float*");
}

TEST_P(ParametersInBoth, SetAnUnrollCountAndZeroMeansNoPragma) {
  const auto hash_with = [&](const std::string& pragma, const std::string& count) {
    const std::string text = "__global__ void k(float* x, int n) {\n" + pragma +
                             "\nfor (int i = 0; i < n; ++i) x[i] += x[i + n]; }";
    return kernel(source(text, {"U"}), variant("k", {{"U", count}})).code_hash;
  };
  const std::string without = hash_with("", "0");
  EXPECT_EQ(hash_with("#pragma unroll U", "0"), without);
  const std::string doubled = hash_with("#pragma unroll U * 2 // why", "1");
  EXPECT_EQ(doubled, hash_with("#pragma unroll 2", "0"));
  EXPECT_NE(doubled, without);
}

TEST_P(ParametersInBoth, DoNotClashWithTheNamesInCub) {
  write("scan.cuh", "#ifndef _SCAN\n#define _SCAN\n#include <cub/block/block_scan.cuh>\n#endif");
  const Source code = source(R"(
    #include <cuda_fp16.h>
    #include "scan.cuh"
    #if 1
    #include <cub/block/block_radix_rank.cuh>
    #endif
    namespace a::b {
    template <class T, int N> __global__ void k(T* out, int* x) {
      using Scan = cub::BlockScan<int, BLOCK_THREADS>;
      __shared__ typename Scan::TempStorage storage;
      Scan(storage).InclusiveSum(x[threadIdx.x], x[threadIdx.x + block_size * N]);
    }})",
                             {"BLOCK_THREADS", "block_size"});
  const auto built = kernel(
      code, variant("a::b::k<__half, 2>", {{"BLOCK_THREADS", "128"}, {"block_size", "128"}}));
  EXPECT_EQ(built.compiler, GetParam());
  EXPECT_EQ(built.parameter_types.at(0), "half*");
  EXPECT_TRUE(built.globals.empty());
}

TEST_P(ParametersInBoth, LeaveEveryLineItsNumber) {
  write("own.h",
        "\xEF\xBB\xBF#define N \\\r\n 1\r\n#if 0\r\n#include <cuda_fp16.h>\r\n#endif\r\n"
        "template <int N>\r\nstruct S {}; static_assert(N < 4, \"too large\");\r\n");
  const Source code = source("#include \"own.h\"\n__global__ void k() {}", {"N"});
  EXPECT_TRUE(compile(code, variant("k", {{"N", "2"}})).kernel);
  const Compilation failed = compile(code, variant("k", {{"N", "4"}}));
  EXPECT_FALSE(failed.kernel);
  EXPECT_TRUE(contains(failed.error, path("own.h").string() + "(7): error"));
  EXPECT_TRUE(contains(failed.error, "too large"));
}

TEST_F(Parameters, MustBeOneLine) {
  const Source code = source(sized_by("N"), {"N"});
  EXPECT_TRUE(contains(get_error_message([&] { compile(code, variant("k", {{"N", "1\n2"}})); }),
                       "one whole line"));
}

}  // namespace
}  // namespace cutune::test
