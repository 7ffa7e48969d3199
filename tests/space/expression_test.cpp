#include "space/expr/expression.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace cutune::test {
namespace {

Scope variables() {
  return {{"a", {std::int64_t{16}}}, {"b", {std::int64_t{4}}},   {"c", {std::int64_t{0}}},
          {"k", {std::int64_t{64}}}, {"max", {std::int64_t{5}}}, {"T", {"float"}}};
}

void expect_values(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(to_text(Expression(text, "test").evaluate(variables())), expected) << text;
  }
}

TEST(Expression, ReadsPythonsLiterals) {
  expect_values({{"0x1F + 0b11 + 0o7", "41"},
                 {"0xE+1", "15"},
                 {"1_000", "1000"},
                 {"1e6", "1000000.0"},
                 {".5 + 5. + 25e-2", "5.75"},
                 {"1e16", "1e+16"},
                 {"True", "1"},
                 {R"('a\'b' + "c")", "a'bc"},
                 {"(1, 'x', [])", "[1, 'x', []]"},
                 {"(1,)", "[1]"},
                 {"()", "[]"},
                 {"1, 2", "[1, 2]"}});
}

TEST(Expression, GivesPythonsResultsWhereCDiffers) {
  expect_values({{"32 <= a*b <= 1024", "1"},
                 {"32 <= a*k*2 <= 1024", "0"},
                 {"k % ((a*b)/3) == 0", "0"},
                 {"k % ((a*b)/8) == 0", "1"},
                 {"c == 0 or a % c == 0", "1"},
                 {"-7 // 2", "-4"},
                 {"-7 % 3", "2"},
                 {"7 / 2", "3.5"},
                 {"1 // 0.1", "9.0"},
                 {"-2**2", "-4"},
                 {"2**-1", "0.5"},
                 {"2**3**2", "512"},
                 {"a & 1 == 0", "1"},
                 {"2**53 + 1 == 2.0**53", "0"}});
}

TEST(Expression, ShortCircuitsAndReturnsOperands) {
  expect_values({{"c or 'x'", "x"},
                 {"[] and 1 / c", "[]"},
                 {"a if b else 1 / c", "16"},
                 {"2 < 1 < 1 / c", "0"},
                 {"any(a % x == 0 for x in [2, 0])", "1"},
                 {"all(a % x == 0 for x in [3, 0])", "0"}});
}

TEST(Expression, BuildsAndSearchesLists) {
  expect_values({{"[1, 2] + list(range(32, 96+1, 32))", "[1, 2, 32, 64, 96]"},
                 {"range(5, 0, -2)", "[5, 3, 1]"},
                 {"[2**i for i in range(4)]", "[1, 2, 4, 8]"},
                 {"[x*y for x in range(4) if x for y in range(x) if y]", "[2, 3, 6]"},
                 {"[a for a in range(a - 14)] + [a]", "[0, 1, 16]"},
                 {"2 * [0] + [1] * -1", "[0, 0]"},
                 {"[] * 10**18", "[]"},
                 {"[[1], [2, 3]][-1][0]", "2"},
                 {"4.0 in (1, b)", "1"},
                 {"T not in ['half']", "1"},
                 {"'oa' in T", "1"},
                 {"[1, 2] < [1, 3]", "1"}});
}

TEST(Expression, CallsFunctions) {
  expect_values({{"len(T) + len([1])", "6"},
                 {"sum(x for x in range(5))", "10"},
                 {"abs(-2.0)", "2.0"},
                 {"int(-2.7)", "-2"},
                 {"float(2)", "2.0"},
                 {"bool([])", "0"},
                 {"[round(2.5), round(3.5)]", "[2, 4]"},
                 {"round(2.675, 2)", "2.67"},
                 {"min(a, b, k)", "4"},
                 {"max([1, 2.5])", "2.5"},
                 {"max('a', 'b')", "b"},
                 {"pow(2, 10)", "1024"},
                 {"[ceil_div(7, 2), ceil_div(-7, 2)]", "[4, -3]"},
                 {"math.ceil(2.1) + floor(-0.5)", "2"},
                 {"sqrt(a) + math.log2(8)", "7.0"},
                 {"log(a, 2)", "4.0"},
                 {"exp(0) + log(1) + sin(0) + cos(0)", "2.0"}});
}

TEST(Expression, LetsAVariableShareAFunctionsName) { expect_values({{"max(max, 2)", "5"}}); }

TEST(Expression, ReachesBothEndsOfSixtyFourBits) {
  expect_values({{"(-2)**63", "-9223372036854775808"},
                 {"2**62 - 1 + 2**62", "9223372036854775807"},
                 {"(-1 << 63) % -1", "0"},
                 {"range(-1 << 63, 1 << 62, 1 << 62)[-1]", "0"}});
}

TEST(Expression, NamesOnlyWhatItTakesFromItsScope) {
  EXPECT_EQ(Expression("[min(x, n) for x in range(m)] + [y]", "test").names(),
            (std::set<std::string>{"m", "n", "y"}));
}

TEST(Expression, TakesAFloatWithNoFractionAsAnInteger) {
  EXPECT_EQ(Expression("8 / 2 + 1e6", "test").integer({}), 1'000'004);
  EXPECT_EQ(Expression("3", "test").number({}), 3.0);
}

TEST(Expression, TruncatesFloatsWhenItTabulatesIntegers) {
  std::vector<std::int64_t> integers(4);
  Expression("i * 0.75", "test").tabulate({}, -2, integers);
  EXPECT_EQ(integers, (std::vector<std::int64_t>{-1, 0, 0, 0}));
}

TEST(Values, SortAsNumbersThenStringsThenLists) {
  auto values = std::get<Value::List>(
      Expression("[[2], 'b', 2.5, [1, 3], 10, 'a', True, -1]", "values").evaluate({}).data);
  std::ranges::sort(values, ValueOrder());
  EXPECT_EQ(to_text({values}), "[-1, 1, 2.5, 10, 'a', 'b', [1, 3], [2]]");
  EXPECT_EQ(to_real(values[2]), 2.5);
  EXPECT_EQ(to_real(values[4]), std::nullopt);
}

}  // namespace
}  // namespace cutune::test
