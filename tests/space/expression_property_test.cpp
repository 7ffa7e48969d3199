#include <gtest/gtest.h>

#include "space/expr/expression.h"
#include "space/oracle.h"
#include "support/error.h"

namespace cutune::test {
namespace {

template <typename Action>
auto try_action(Action action) -> std::optional<decltype(action())> {
  try {
    return action();
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Value small_int(std::mt19937_64& random) { return {static_cast<std::int64_t>(random() % 21) - 10}; }

/// The type and the value, with no sign on a zero.
std::string describe(const std::optional<Value>& value) {
  if (!value) return "refused";
  return std::to_string(value->data.index()) + ": " +
         (*value == Value{false} ? "0" : to_text(*value));
}

TEST(RandomExpressions, HaveTheValueAndTypeThatTheOracleGives) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 10'000; ++round) {
    const Tree tree = random_tree(1 + round % 4, random);
    const Scope scope = {
        {"a", small_int(random)}, {"b", small_int(random)}, {"i", small_int(random)}};
    const Expression expression(print(tree), "test");
    ASSERT_EQ(describe(try_action([&] { return expression.evaluate(scope); })),
              describe(expected_value(tree, scope)))
        << expression.text() << " in round " << round;
  }
}

/// Over more than one block, and not a whole number of them.
template <typename Element>
void expect_tabulate_to_agree(const std::string& text, const std::string& conversion, Scope scope) {
  constexpr std::int64_t first = -20;
  constexpr std::int64_t count = 150;
  const auto tabulated = try_action([&] {
    std::vector<Element> elements(count);
    Expression(text, "test").tabulate(scope, first, elements);
    return elements;
  });
  const Expression converted(conversion + "(" + text + ")", "test");
  const auto evaluated = try_action([&] {
    std::vector<Element> elements;
    for (std::int64_t i = first; i < first + count; ++i) {
      scope["i"] = {i};
      elements.push_back(std::get<Element>(converted.evaluate(scope).data));
    }
    return elements;
  });
  EXPECT_EQ(tabulated, evaluated) << text;
}

void expect_tabulate_to_agree(const std::string& text, const Scope& scope) {
  expect_tabulate_to_agree<std::int64_t>(text, "int", scope);
  expect_tabulate_to_agree<double>(text, "float", scope);
}

TEST(RandomExpressions, TabulateAsTheyEvaluate) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 1500; ++round) {
    const std::string text = print(random_tree(1 + round % 4, random));
    expect_tabulate_to_agree(text, {{"a", small_int(random)}, {"b", small_int(random)}});
  }
}

TEST(Fills, WithFunctionsListsAndStringsTabulateAsTheyEvaluate) {
  for (const char* text :
       {"sin(i) if i < n // 2 else 0.5", "[1, 2.5, True][i % 5 - 2]", "[1, 2][i]", "i in (1, 5)",
        "sum(k * i for k in range(n))", "sum(i for i in range(4)) + i", "len('ab' * i)",
        "sqrt(i) if i >= 0 else exp(i)", "round(i / 8, 2)", "(i * 2654435761) % 1000", "[i]",
        "('x' if i % 2 else '') and 1 or 2", "1 if i < 999 else 1 // 0"}) {
    expect_tabulate_to_agree(text, {{"n", {std::int64_t{50}}}, {"i", {"hidden"}}});
  }
}

}  // namespace
}  // namespace cutune::test
