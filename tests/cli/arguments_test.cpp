// Arguments that do not fit the kernel are refused before any launch.
#include "support/project.h"

namespace cutune::test {
namespace {

class Mismatch : public Project {
 protected:
  std::string rejection(const std::string& parameters, const std::string& arguments) const {
    const Outcome outcome =
        run_job("analyze",
                "struct Pair { char tag; double weight; };\n__constant__ float table[4];\n"
                "__global__ void k(" +
                    parameters + ") {}",
                R"("threads": [4], "arguments": )" + arguments);
    return outcome.exit_code == 2 ? outcome.err : fmt::format("exit {}", outcome.exit_code);
  }
};

TEST_F(Mismatch, AWrongNumberOrOrderOfArguments) {
  EXPECT_TRUE(contains(rejection("float* x, int n", "[{}]"),
                       "has 1 arguments, but the kernel takes 2: (float* x, int n)"));
  EXPECT_TRUE(contains(rejection("float* a, float* b", R"([{"name": "b"}, {"name": "c"}])"),
                       "'b' is in the place of 'a'"));
  EXPECT_EQ(rejection("float* x, int n", R"([{"name": "n", "value": 1}, {"name": "x"}])"),
            "exit 0");
}

TEST_F(Mismatch, AValueForAPointerOrACountForAValue) {
  EXPECT_TRUE(contains(rejection("float* x", R"([{"value": 3}])"), R"(give "count", not "value")"));
  EXPECT_TRUE(contains(rejection("int n", R"([{"count": 3}])"), "takes int by value"));
  EXPECT_TRUE(contains(rejection("int n", "[{}]"), "--set n="));
  EXPECT_TRUE(contains(rejection("float* x", R"([{"count": -1}])"), "cannot have -1 elements"));
}

TEST_F(Mismatch, AValueThatItsTypeCannotHold) {
  EXPECT_TRUE(
      contains(rejection("int n", R"([{"value": 2.5}])"), "expected a whole number, got 2.5"));
  EXPECT_TRUE(contains(rejection("unsigned n", R"([{"value": -1}])"), "does not fit"));
  EXPECT_TRUE(contains(rejection("float4 v", R"([{"value": [1, 2]}])"),
                       "holds 4 numbers, but 2 are given"));
  EXPECT_TRUE(contains(rejection("char* x", R"([{"fill": 300}])"), "300 does not fit"));
  EXPECT_TRUE(contains(rejection("float* x", R"j([{"fill": "random(2, 1)"}])j"), "is empty"));
  EXPECT_TRUE(contains(rejection("float* x", R"([{"fill": "j % 7"}])"), "'j'"));
}

TEST_F(Mismatch, ATypeThatIsNotTheKernels) {
  EXPECT_TRUE(contains(rejection("float* x", R"([{"type": "double"}])"),
                       "the job says double, but the kernel takes float"));
  EXPECT_TRUE(contains(rejection("void* x", "[{}]"), R"(say it with "type")"));
  EXPECT_EQ(rejection("void* x, float4* y", R"([{"type": "half"}, {"type": "float"}])"), "exit 0");
}

TEST_F(Mismatch, AStructWithAFieldMissingOrMisspelt) {
  EXPECT_TRUE(
      contains(rejection("Pair p", R"([{"value": {"tag": 1}}])"), "give the field 'weight'"));
  EXPECT_TRUE(contains(rejection("Pair p", R"([{"value": {"tag": 1, "wieght": 2}}])"),
                       "Did you mean 'weight'?"));
  EXPECT_EQ(rejection("Pair p", R"([{"value": [1, 2.5]}])"), "exit 0");
}

TEST_F(Mismatch, AFileOfTheWrongTypeLengthOrLayout) {
  const std::string good = npy_file("<f4", 4, std::string(16, '\0'));
  const auto with_file = [&](const std::string& contents, const char* count = "4") {
    write("x.npy", contents);
    return rejection("float* x", fmt::format(R"([{{"fill": "x.npy", "count": {}}}])", count));
  };
  EXPECT_EQ(with_file(good), "exit 0");
  EXPECT_TRUE(
      contains(with_file(good, "5"), "has 16 bytes of data, but 5 elements of float take 20"));
  EXPECT_TRUE(contains(with_file(npy_file("<f8", 4, std::string(32, '\0'))),
                       "holds double, but the kernel takes float"));
  EXPECT_TRUE(contains(with_file(npy_file(">f4", 4, std::string(16, '\0'))), "big-endian"));
  EXPECT_TRUE(contains(with_file(good.substr(0, good.size() - 1)), "its shape needs 16"));
  EXPECT_TRUE(contains(with_file("1,2,3,4"), "is not a .npy file"));
}

TEST_F(Mismatch, ASymbolThatIsGivenTooMuch) {
  EXPECT_TRUE(
      contains(rejection("", R"([], "symbols": [{"name": "table", "value": [1, 2, 3, 4, 5]}])"),
               "holds 4 numbers"));
  EXPECT_TRUE(contains(rejection("", R"([], "symbols": [{"name": "table", "count": 5}])"),
                       "has room for 4"));
  EXPECT_EQ(rejection("", R"([], "symbols": [{"name": "table", "count": 3}])"), "exit 0");
}

}  // namespace
}  // namespace cutune::test
