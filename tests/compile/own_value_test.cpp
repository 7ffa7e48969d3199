#include "compile/workspace.h"

namespace cutune::test {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

class OwnValue : public Workspace {
 protected:
  /// The number, or else the spelling, or else "absent" or "undetermined".
  std::string get_value(const std::string& text, SourceUsage usage = {}) const {
    if (!usage.flags) usage.flags.emplace();
    const bool has_kernel = text.find("__global__") != std::string::npos;
    const auto file =
        write("kernel.cu", text + (has_kernel ? "" : "\n__global__ void k(int* x) { *x = P; }"));
    const SourceValue value = Source(file, {}, {"P", "Q"}, usage).get_own_value("P");
    if (value.kind == SourceValue::Kind::absent) return "absent";
    if (value.kind == SourceValue::Kind::undetermined) return "undetermined";
    return value.number.empty() ? value.spelling : value.number;
  }
};

TEST_F(OwnValue, ComesFromEveryFormOfDefinition) {
  for (const char* text : {
           "#define P 8",
           "#ifndef P\n#define P 8\n#endif",
           "#define P 4\n#undef P\n#define P 8",
           "static const unsigned P = 8u;",
           "#ifndef P\nconstexpr int P{8};\n#endif",
           "enum { A = 6, B, P };",
           "#define DECLARE(name) constexpr int name = 8;\nDECLARE(P)",
           "namespace other { const int P = 7; }\nconst int P = 8;",
           "__global__ void k(int* x) { constexpr int P = 8; *x = P; }",
           "template <class T = int, int P = 8> __global__ void k() {}",
           "template <int P> __global__ void k() {}\nint main() { k<8><<<1, 1>>>(); }",
           "__global__ void k() {}\nint main() { const int P = 8; k<<<1, P>>>(); }",
           "#define P 8\n__global__ void k() {}",
       }) {
    EXPECT_EQ(get_value(text), "8") << text;
  }
  EXPECT_EQ(get_value("template <int N = 8> __global__ void k() {}", {.entries = {"k<P>"}}), "8");
  EXPECT_EQ(get_value("template <int P = 8> __global__ void k() {}", {.entries = {"k<2>"}}),
            "absent");
  EXPECT_EQ(get_value("using P = unsigned int;"), "unsigned int");
  EXPECT_EQ(get_value(""), "absent");
  EXPECT_EQ(get_value("#if 0\n#define P 8\n#endif"), "absent");
}

TEST_F(OwnValue, IsEvaluatedAsInCpp) {
  const Cases cases{{"1'024 >> 2", "256"},
                    {"-7 / 2 + 010 % 0x5", "0"},
                    {"(1 < 2 && !0) ? 0b11 : 4", "3"},
                    {"0.5f", "0.5"},
                    {"static_cast<float>(1) / 4", "0.25"},
                    {"256 / sizeof(float4)", "16"},
                    {"a::HALF * WIDTH", "12"},
                    {"a::REAL / 2", "1.5"},
                    {"true", "1"},
                    {"1 / 0", "1 / 0"},
                    {"0u - 1", "0u - 1"},
                    {"get_tile()", "get_tile()"}};
  for (const auto& [expression, expected] : cases) {
    EXPECT_EQ(get_value("namespace a { const int HALF = 7 / 2; constexpr float REAL = 3; }\n"
                        "#define WIDTH (2 + 2)\nconstexpr auto P = " +
                        expression + ";"),
              expected);
  }
}

TEST_F(OwnValue, FollowsTheFlags) {
  const std::string text =
      "#ifndef P\n#if defined(WIDE) && WIDE > 1\n#define P 32\n#else\n#define P 8\n#endif\n#endif";
  const auto get_with_flags = [&](const std::vector<std::string>& flags) {
    return get_value(text, {.flags = flags});
  };
  EXPECT_EQ(get_with_flags({}), "8");
  EXPECT_EQ(get_with_flags({"-O3 -DWIDE=2"}), "32");
  EXPECT_EQ(get_with_flags({"-DWIDE=2", "-UWIDE"}), "8");
  EXPECT_EQ(get_with_flags({"-D", "P=4"}), "4");
  EXPECT_EQ(get_with_flags({"-DWIDE=" + std::string(SourceUsage::varying_text)}), "undetermined");
  EXPECT_EQ(get_with_flags({"-include", "config.h"}), "undetermined");
  EXPECT_EQ(get_value("", {.flags = {{"-DP=4"}}}), "4");
}

TEST_F(OwnValue, FollowsHeadersAndOtherParameters) {
  write("config.h", "#ifndef _CONFIG_H\n#define _CONFIG_H\n#define P 4\n#endif");
  const std::string fallback = "\n#ifndef P\n#define P 8\n#endif";
  EXPECT_EQ(get_value("#include \"config.h\"\n#include \"config.h\"" + fallback), "4");
  write("library/settings.h", "#define P 2");
  EXPECT_EQ(
      get_value("#include <settings.h>" + fallback, {.flags = {{"-I" + path("library").string()}}}),
      "undetermined");

  const std::string by_condition = "#if Q == 2\n#define P 32\n#else\n#define P 8\n#endif";
  EXPECT_EQ(get_value(by_condition, {.first_values = {{"Q", "2"}}}), "32");
  EXPECT_EQ(get_value("#define Q 1\n" + by_condition, {.first_values = {{"Q", "2"}}}), "8");
  EXPECT_EQ(get_value("#define Q 1\n" + by_condition, {.baseline_values = {{"Q", "2"}}}), "32");
  EXPECT_EQ(get_value("const int Q = 1, P = Q * 2;", {.baseline_values = {{"Q", "3"}}}), "6");
}

TEST_F(OwnValue, OfASwitchIsWhetherItIsDefined) {
  const std::string text = "#ifdef P\n__global__ void k() {}\n#endif";
  EXPECT_EQ(get_value(text), "0");
  EXPECT_EQ(get_value("#define P 0\n" + text), "1");
  EXPECT_EQ(get_value(text, {.flags = {{"-DP"}}}), "1");
}

TEST_F(OwnValue, IsUndeterminedWhereTheSourceHasSeveral) {
  for (const char* text : {
           "#if __CUDA_ARCH__ >= 900\n#define P 32\n#else\n#define P 8\n#endif",
           "#if CUDART_VERSION > 12000\nconst int P = 32;\n#else\nconst int P = 8;\n#endif",
           "#define P 8\n#if __CUDA_ARCH__ >= 900\n#undef P\n#define P 32\n#endif",
           "template <int P = 4> __global__ void k() {}\nint main() { k<8><<<1, 1>>>(); }",
       }) {
    EXPECT_EQ(get_value(text), "undetermined") << text;
  }
}

}  // namespace
}  // namespace cutune::test
