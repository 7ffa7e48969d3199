#include "space/expr/expression.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

std::string rejection(const std::string& text) {
  const Scope scope = {{"block_x", {std::int64_t{32}}}, {"a", {std::int64_t{0}}}};
  return get_error_message([&] { Expression(text, "job.json: threads[0]").evaluate(scope); });
}

void expect_rejections(std::initializer_list<std::pair<std::string, const char*>> cases) {
  for (const auto& [text, part] : cases) EXPECT_TRUE(contains(rejection(text), part)) << text;
}

std::string repeated(const std::string& part, int times) {
  std::string text;
  for (int k = 0; k < times; ++k) text += part;
  return text;
}

TEST(ExpressionError, GivesTheOriginTheTextACaretAndTheValues) {
  EXPECT_EQ(rejection("1 + block_x // a"),
            "job.json: threads[0]: Division by zero.\n"
            "    1 + block_x // a\n"
            "                ^\n"
            "    where a = 0, block_x = 32");
}

TEST(ExpressionError, KeepsTheCaretInPlaceAfterWideCharactersAndNewlines) {
  EXPECT_TRUE(contains(rejection("'\u00B5' +\n$"), "    '\u00B5' + $\n          ^"));
}

TEST(ExpressionError, ShowsOnlyPartOfALongText) {
  EXPECT_LT(rejection("[" + repeated("1, ", 5000) + "$" + repeated(", 1", 5000)).size(), 500U);
}

TEST(ExpressionError, SuggestsWhatToWrite) {
  expect_rejections({{"blok_x", "Did you mean 'block_x'?"},
                     {"ceildiv(1, 2)", "Did you mean 'ceil_div'?"},
                     {"np.sqrt(2)", "Did you mean 'sqrt'?"},
                     {"a && a", "Write 'and'"},
                     {"a || a", "Write 'or'"},
                     {"!a", "Write 'not'"},
                     {"a ? 1 : 2", "a if condition else b"},
                     {"a = 1", "Write '=='"},
                     {"a is 1", "Write '=='"},
                     {"true", "Write 'True'"},
                     {"2.0f", "Write '2.0'"},
                     {"1ull", "Write '1'"},
                     {"010", "Write '10'"},
                     {"\u201Cx\u201D", "straight quote"},
                     {"a \u2212 1", "plain minus"},
                     {"range(4 / 2)", "Divide with //"}});
}

TEST(ExpressionError, SaysWhatWasExpected) {
  expect_rejections({{"", "Expected a value, not the end"},
                     {"1 +", "Expected a value"},
                     {"(1", "Expected ')'"},
                     {"[1)", "Expected ']'"},
                     {"1 2", "Expected an operator, not '2'"},
                     {"1 if a", "Expected 'else'"},
                     {"1 + not a", "Expected a value"},
                     {"[1 for 2 in a]", "Expected a name"},
                     {"'x", "not closed"},
                     {"1__0", "not a valid number"},
                     {"0x", "not a valid number"},
                     {"abs(1, 2)", "takes 1 argument, not 2"},
                     {"min()", "at least 1"},
                     {"__import__('os')", "Unknown function"}});
}

TEST(ExpressionError, ComesFromWhatPythonRejects) {
  expect_rejections({{"1 + 'x'", "an int and a string"},
                     {"-[1]", "not a list"},
                     {"[1][1]", "out of range"},
                     {"[x for x in 3]", "needs a list"},
                     {"min([])", "empty list"},
                     {"range(1, 2, 0)", "zero"},
                     {"sqrt(-1)", "domain"},
                     {"(-8) ** 0.5", "domain"},
                     {"1 << -1", "negative"},
                     {"1.0 & 1", "needs an int"},
                     {"exp(1000)", "too large"},
                     {"0 ** -1", "Division by zero"}});
}

TEST(ExpressionError, ReplacesEveryIntegerOverflow) {
  for (const char* text :
       {"2**63", "2**62 + 2**62", "2**32 * 2**32", "1 << 63", "-(-1 << 63)", "abs(-1 << 63)",
        "(-1 << 63) // -1", "int(1e19)", "9223372036854775808", "2**10**10"}) {
    EXPECT_TRUE(contains(rejection(text), "64-bit")) << text;
  }
}

TEST(ExpressionError, StopsWhatWouldHangOrFillMemory) {
  expect_rejections({{"range(10**18)", "at most 1000000 items"},
                     {"[0] * 10**18", "at most 1000000 items"},
                     {"'x' * 10**9", "at most 65536 characters"},
                     {"[[0]*10**6]*10**6", "steps"},
                     {"[[i*j for i in range(10**4)] for j in range(10**4)]", "steps"},
                     {"[0 for r in [range(10**5)] for x in r for y in r if False]", "steps"},
                     {"sum([[1]] * 10**5, [])", "steps"},
                     {repeated(" ", 70'000), "at most 65536 characters"}});
}

TEST(ExpressionError, StopsWhatWouldOverflowTheStack) {
  for (const char* part : {"(", "[", "-", "not ", "1+", "2**", "1 or ", "1 if 1 else ", "abs("}) {
    EXPECT_TRUE(contains(rejection(repeated(part, 5000) + "1"), "more than 200")) << part;
  }
  expect_rejections({{"a" + repeated("[0]", 5000), "more than 200"},
                     {"[1" + repeated(" for a in a", 5000) + "]", "more than 200"},
                     {"[a" + repeated(" for a in [[[[[[a]]]]]]", 100) + "]", "more than 200"},
                     {repeated("(", 150) + "1" + repeated("+1)", 150), "accepted"}});
}

TEST(ExpressionError, NamesAnUnknownNameInABranchNotTaken) {
  EXPECT_TRUE(
      contains(get_error_message([] { Expression("1 or n", "test").check_names({}); }), "'n'"));
}

TEST(ExpressionError, SaysWhyAResultIsNoInteger) {
  const auto as_integer = [](const char* text) {
    return get_error_message([&] { Expression(text, "test").integer({}); });
  };
  EXPECT_TRUE(contains(as_integer("7 / 2"), "whole number, but is 3.5"));
  EXPECT_TRUE(contains(as_integer("1e30"), "64-bit"));
  EXPECT_TRUE(contains(as_integer("[1]"), "not a list"));
}

TEST(ExpressionError, NamesTheElementAtWhichAFillFails) {
  const auto fill = [](const char* text) {
    std::vector<std::int64_t> integers(1000);
    return get_error_message([&] { Expression(text, "fill").tabulate({}, 0, integers); });
  };
  EXPECT_TRUE(contains(fill("1 // (i - 700)"), "where i = 700"));
  EXPECT_TRUE(contains(fill("i * 1e18"), "where i = 10"));
  EXPECT_TRUE(contains(fill("1e308 * 10 * i"), "where i = 0"));
  EXPECT_TRUE(contains(fill("len(range(10**5 + i))"), "steps for each element"));
}

}  // namespace
}  // namespace cutune::test
