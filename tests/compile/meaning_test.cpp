// A tuned value changes one constant of the source, and nothing else about the program.
#include "compile/workspace.h"

namespace cutune::test {
namespace {

class Meaning : public Workspace {
 protected:
  Source read_text(const std::string& text, const std::vector<std::string>& flags = {}) const {
    return {write("kernel.cu", text), {}, {"TILE", "MODE"}, {.entries = {"k"}, .flags = flags}};
  }

  /// The compiler's errors with TILE=64 and MODE=0, for a kernel that asserts `condition`.
  std::string check_in_kernel(const std::string& declarations, const std::string& condition,
                              const std::vector<std::string>& flags = {}) {
    const std::string text =
        "template <class A, class B> constexpr bool same = false;\n"
        "template <class A> constexpr bool same<A, A> = true;\n" +
        declarations + "\n__global__ void k() { static_assert(" + condition + "); }\n";
    return compile(read_text(text, flags), variant("k", {{"TILE", "64"}, {"MODE", "0"}}, flags))
        .error;
  }

  std::string check_type(const std::string& declarations, const std::string& type,
                         const std::vector<std::string>& flags = {}) {
    return check_in_kernel(declarations, "TILE == 64 && same<decltype(+TILE), " + type + ">",
                           flags);
  }
};

TEST_F(Meaning, AnInactiveBranchDoesNotChangeAConstantsType) {
  for (const char* declarations : {
           "#if 0\n#define TILE 16\n#endif\nconstexpr float TILE = 16;",
           "#ifdef LEGACY\n#define TILE 16\n#else\nconstexpr float TILE = 16;\n#endif",
           "#if __CUDA_ARCH__ < 500\n#define TILE 16\n#else\nconstexpr float TILE = 8;\n#endif",
           "#if MODE\n#define TILE 16\n#else\nconstexpr float TILE = 8;\n#endif",
           "#define OLD 0\n#if OLD\n#define TILE(x) x\nint TILE;\n#endif\nconstexpr float TILE = "
           "1;",
           "constexpr float TILE = 16;\n#if TILE > 32\n#error a constant is 0 here\n#endif",
       }) {
    EXPECT_EQ(check_type(declarations, "float"), "") << declarations;
  }
  EXPECT_EQ(check_type("#ifdef LEGACY\n#define TILE 16u\n#else\nconstexpr float TILE = 16;\n#endif",
                       "unsigned", {"-DLEGACY"}),
            "");
}

TEST_F(Meaning, AMacroKeepsTheTypeOfItsBody) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"#define TILE 16.0f", "float"},
      {"#define TILE (-1e3)", "double"},
      {"#define TILE 16ull\n#if TILE != 64\n#error\n#endif", "unsigned long long"},
      {"#define TILE 0x80000000", "unsigned"},
      {"#define TILE ((size_t)16)", "unsigned long"},
      {"#define BASE 2.f\n#define TILE (8 * BASE)", "float"},
      {"#ifndef TILE\n#define TILE 16.0f\n#endif", "float"},
      {"#ifndef TILE\n#ifdef A\n#define TILE 1\n#else\n#define TILE 1l\n#endif\n#endif", "long"},
      {"using real = double;\n#define TILE real(16)", "double"},
      {"constexpr auto TILE = 16.0f;", "float"},
      {"#define TILE 16.0f\n#include <cuda_fp16.h>\ntemplate <int TILE> struct S;", "float"},
  };
  for (const auto& [declarations, type] : cases)
    EXPECT_EQ(check_type(declarations, type), "") << declarations;
  EXPECT_EQ(check_type("", "float", {"-DTILE=16.0f"}), "");
}

TEST_F(Meaning, AConstantThatTuningSkipsKeepsItsType) {
  for (const char* guard : {"#ifndef TILE", "#if !defined(TILE)", "#ifdef MODE", "#if !MODE",
                            "#ifndef kernel_tuner", "#ifdef TILE\n#else"}) {
    EXPECT_EQ(check_type(guard + std::string("\nconstexpr float TILE = 16;\n#endif"), "float",
                         {"-Dkernel_tuner"}),
              "")
        << guard;
  }
  EXPECT_EQ(
      check_in_kernel("struct S {\n#ifndef TILE\nstatic constexpr float TILE = 1;\n#endif\n};",
                      "1 / S::TILE == 0.015625"),
      "");
}

TEST_F(Meaning, EveryFormOfDeclarationIsTuned) {
  for (const char* declarations : {
           "constexpr int TILE(16);",
           "constexpr int FIRST(1), TILE(FIRST * 16), LAST(3);",
           "enum { FIRST = 15, TILE };",
           "enum { TILE, LAST };",
           "#define SETTINGS constexpr int TILE = \\\n 16, MODE = 1;\nSETTINGS",
           "#define DECLARE(name, value) constexpr int name = value * 2;\n"
           "DECLARE(TILE,\n16) DECLARE(OTHER, 2) static_assert(OTHER == 4 && __LINE__ == 5);",
           "#define ITEM(name, value) name = value,\n#define LIST(F) F(A, 1) F(TILE, 2)\n"
           "enum { LIST(ITEM) };",
           "#define TILE \\ \n 16",
           "// a comment\r#define TILE 16\r",
       }) {
    EXPECT_EQ(check_in_kernel(declarations, "TILE == 64"), "") << declarations;
  }
  EXPECT_EQ(check_in_kernel("", "sizeof(R\"(\\ \n)\") == 4"), "");
}

TEST_F(Meaning, ConstantsThatTheKernelDoesNotUseKeepTheirValues) {
  const std::string other =
      "namespace other { constexpr int TILE = 7; }\nstatic_assert(other::TILE == 7);\n";
  const std::string local = "void f() { constexpr int TILE = 7; static_assert(TILE == 7); }\n";
  for (const std::string& declarations : std::vector<std::string>{
           other + "constexpr int TILE = 16;",
           other + "#define TILE 16",
           other + "#ifndef TILE\n#define TILE 16\n#endif",
           "__device__ " + local + "constexpr int TILE = 16;",
           "__device__ " + local,
           "__global__ " + local + "constexpr int TILE = 16;",
           "struct S { enum { TILE = 7 }; };\nconstexpr int TILE = 16;\n"
           "static_assert(S::TILE == 7);",
           "enum class Kind { ROW, TILE };\nconstexpr int TILE = 16;\n"
           "static_assert(int(Kind::TILE) == 1);",
           "#define TILE 7\n__global__ void f() { static_assert(TILE == 7); }\n#undef TILE\n"
           "#define TILE 16",
       }) {
    EXPECT_EQ(check_in_kernel(declarations, "TILE == 64"), "") << declarations;
  }
  EXPECT_EQ(check_in_kernel(other + "namespace a { constexpr int TILE = 1; }\n#define GET a::TILE",
                            "GET == 64"),
            "");
  EXPECT_EQ(check_in_kernel("template <class T> struct S { static constexpr int TILE = 16; };\n"
                            "template <> struct S<double> { static constexpr int TILE = 8; };\n"
                            "static_assert(S<double>::TILE == 8);",
                            "S<float>::TILE == 64"),
            "");
}

TEST_F(Meaning, ATemplatesParameterDoesNotTuneAHelpersConstant) {
  const Source code = read_text(
      "__device__ int f() { constexpr int TILE = 7; static_assert(TILE == 7); return TILE; }\n"
      "template <int TILE = 16> __global__ void k(int* x) { *x = f() + TILE; }");
  EXPECT_EQ(compile(code, variant("k<TILE>", {{"TILE", "64"}})).error, "");
}

TEST_F(Meaning, EqualConstantsThatTheKernelUsesAreTunedTogether) {
  EXPECT_EQ(check_in_kernel("namespace a { constexpr int TILE = 16; }\nconstexpr int TILE = 16;",
                            "TILE == 64 && a::TILE == 64"),
            "");
}

TEST_F(Meaning, DifferentConstantsThatTheKernelUsesAreRejectedWithBothLines) {
  for (const char* declarations : {
           "__device__ int f() { constexpr int TILE = 7; return TILE; }\nconstexpr int TILE = 16;",
           "namespace a { const int TILE = 7; __device__ int f() { return TILE; } }\n"
           "#define TILE 16",
           "struct S { enum { TILE = 7 }; }; __device__ int f() { return S::TILE; }\n"
           "const int TILE = 16;",
           "#define SETTINGS const int TILE = 7;\n#define SETTINGS const int TILE = 16;\nSETTINGS",
       }) {
    const std::string message = get_error_message([&] {
      read_text(declarations + std::string("\n__global__ void k(int* x) { *x = f() + TILE; }"));
    });
    EXPECT_TRUE(contains(message, "kernel.cu:1")) << declarations;
    EXPECT_TRUE(contains(message, "kernel.cu:2")) << declarations;
  }
}

}  // namespace
}  // namespace cutune::test
