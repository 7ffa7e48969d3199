#include <random>

#include "compile/workspace.h"

namespace cutune::test {
namespace {

using Scanning = Workspace;
using Strings = std::vector<std::string>;

TEST_F(Scanning, ListsEachKernelOnceWithItsNames) {
  const auto kernels = source(R"cu(
    // __global__ void in_comment();
    const char* text = R"x(" __global__ void in_string(); )x";
    #define KERNEL extern "C" __global__
    namespace a::b { namespace {
    template <typename T, int N = (1 > 0)> __global__ void blur(T*, int);
    template <typename T, int N>
    __global__ void __launch_bounds__(N * 2, 1) blur(const T* __restrict__ in, Pair<int, T> p,
                                                     float (*rows)[4], unsigned, size_t n = 1) {}
    template __global__ void blur<float, 2>(float*, int);
    }}
    extern "C" { __global__ static void plain(void) {} }
    KERNEL void marked(ns::Type, const Type, struct Type t) {}
  )cu")
                           .kernels();
  ASSERT_EQ(kernels.size(), 3);
  EXPECT_EQ(kernels[0].name, "a::b::blur");
  EXPECT_EQ(kernels[0].template_parameters, (Strings{"T", "N"}));
  EXPECT_EQ(kernels[0].parameters, (Strings{"in", "p", "rows", "", "n"}));
  EXPECT_EQ(kernels[1].name, "plain");
  EXPECT_TRUE(kernels[1].parameters.empty());
  EXPECT_EQ(kernels[2].parameters, (Strings{"", "", "t"}));
}

TEST_F(Scanning, FollowsCallsThroughLongChainsAndCycles) {
  std::string text = "__device__ int f0() { return threadIdx.y + f999(); }\n";
  for (int i = 999; i > 0; --i)
    text += "__device__ int f" + std::to_string(i) + "() { return f" + std::to_string(i - 1) +
            "(); }\n";
  const auto kernels = source(text + R"(
    __global__ void far(int* x) { *x = f999(); }
    __global__ void apart(int* x) { *x = 1; }
  )")
                           .kernels();
  EXPECT_EQ(kernels.at(0).axes, 2);
  EXPECT_EQ(kernels.at(1).axes, 1);
}

TEST_F(Scanning, LongGapsKeepLineNumbersAndStrings) {
  const std::string gap(2000, '\n');
  const Compilation compilation =
      compile(source(gap + "static_assert(__LINE__ == 2001);\n#if 0" + gap + "#endif\n/*" + gap +
                     "*/\n" + "static_assert(sizeof R\"(" + gap + ")\" == 2001);\n" +
                     "static_assert(__LINE__ == 8005);\n__global__ void k() {}" + gap));
  EXPECT_EQ(compilation.error, "");
}

TEST_F(Scanning, LooksIntoWhatAKernelCalls) {
  const auto kernels = source(R"(
    #define DEPTH blockIdx.z
    extern __shared__ float pool[];
    __device__ int row() { return threadIdx.y + gridDim.x; }
    __global__ void flat(int* x) { x[threadIdx.x] = blockDim.y; }
    __global__ void rows(int* x) { x[row()] = pool[0]; }
    __global__ void deep(int* x) { extern __shared__ int own[]; x[DEPTH] = own[0]; }
  )")
                           .kernels();
  const auto traits = [&](int i) {
    return std::tuple(kernels.at(i).axes, kernels[i].has_grid_stride,
                      kernels[i].has_dynamic_shared);
  };
  EXPECT_EQ(traits(0), std::tuple(1, false, false));
  EXPECT_EQ(traits(1), std::tuple(2, true, true));
  EXPECT_EQ(traits(2), std::tuple(3, false, true));
}

TEST_F(Scanning, FindsDynamicSharedMemoryBehindAnAttributeOrAnotherArray) {
  const auto kernels = source(R"([[gnu::aligned(16)]] extern __shared__ float first[], second[];
    __global__ void one(float* x) { *x = first[0]; }
    __global__ void two(float* x) { *x = second[0]; }
    __global__ void none(float* x) { *x = 0; })")
                           .kernels();
  ASSERT_EQ(kernels.size(), 3);
  EXPECT_TRUE(kernels[0].has_dynamic_shared);
  EXPECT_TRUE(kernels[1].has_dynamic_shared);
  EXPECT_FALSE(kernels[2].has_dynamic_shared);
}

TEST_F(Scanning, KnowsWhichParametersReachTheCode) {
  const Values used{{"in code", "int x[P];"},
                    {"in a condition", "#if P > 1\n#endif"},
                    {"in a pragma", "#pragma unroll P\n"},
                    {"in a macro", "#define Q (P + 1)"},
                    {"in a computed include", "#include HEADER"}};
  for (const auto& [how, text] : used) EXPECT_TRUE(source(text, {"P"}).uses("P")) << how;
  const Values unused{
      {"in comments and strings", "/* P */ auto s = \"P\"; // \\\n P"},
      {"as a template parameter",
       "template <int P> __global__ void k() {\n#pragma unroll P\nf(P);}"},
      {"in its own default", "#ifndef P\n#define P 4\n#endif"},
      {"in host code", "int main() { const int P = 4; return P; }"},
      {"as a local variable", "__global__ void k(int* x) { const int P = blockIdx.x; x[P] = 0; }"},
      {"as a field", "struct S { int P; }; __device__ int f(S s) { return s.P; }"}};
  for (const auto& [how, text] : unused) EXPECT_FALSE(source(text, {"P"}).uses("P")) << how;
}

TEST_F(Scanning, SeesANameThatIsPastedOrSpliced) {
  const Source pasted = source("#define GET(a) TILE_##a\nint x[GET(X)];", {"TILE_X", "OTHER"});
  EXPECT_TRUE(pasted.uses("TILE_X"));
  EXPECT_FALSE(pasted.uses("OTHER"));
  EXPECT_TRUE(source("int x[TI\\\r\nLE];", {"TILE"}).uses("TILE"));
}

TEST_F(Scanning, RejectsADefinitionThatAValueCannotReplaceAndNamesItsLine) {
  for (const char* text : {"\n#define TILE(x) x", "\n__device__ int TILE = 16;",
                           "__global__ void k(int* x) {\n int TILE = 16; x[0] = TILE; }"}) {
    EXPECT_TRUE(
        contains(get_error_message([&] { source(text, {"TILE"}); }), "kernel.cu:2: 'TILE'"));
  }
}

TEST_F(Scanning, HashesTheHeadersButNotThePaths) {
  const auto compute_header_hash = [&](const std::string& directory, const std::string& header) {
    write(directory + "/include/a.h", "#include \"a.h\"\n" + header);
    return Source(write(directory + "/k.cu", "#include <a.h>"), {path(directory + "/include")}, {})
        .hash();
  };
  EXPECT_EQ(compute_header_hash("one", "int a;"), compute_header_hash("two", "int a;"));
  EXPECT_NE(compute_header_hash("one", "int a;"), compute_header_hash("one", "int b;"));
}

TEST_F(Scanning, RejectsAMissingOrEndlessFile) {
  EXPECT_TRUE(contains(get_error_message([&] { Source(path("none.cu"), {}, {}); }), "none.cu"));
  EXPECT_TRUE(contains(get_error_message([&] { source(std::string(17 << 20, ' ')); }), "limit"));
}

TEST_F(Scanning, SurvivesAnyJumbleOfTokens) {
  const Strings pieces{"template",   "<",
                       ">",          "(",
                       ")",          "{",
                       "}",          "[",
                       "]",          ";",
                       ",",          "=",
                       "::",         ":",
                       "P",          "k",
                       "1",          "int",
                       "const",      "struct",
                       "enum",       "typedef",
                       "using",      "namespace",
                       "operator",   "extern",
                       "__shared__", "__global__",
                       "\"",         "R\"",
                       "/*",         "\\\n",
                       "\n",         "\n#define",
                       "\n#if",      "\n#endif",
                       "\n#include", "\n#pragma unroll"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto count = random() % 30; count > 0; --count)
      text += pieces[random() % pieces.size()] + " ";
    EXPECT_NO_THROW(get_error_message([&] { source(text, {"P"}); })) << text;
  }
}

}  // namespace
}  // namespace cutune::test
