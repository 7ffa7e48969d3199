#include "report/cpp_expression.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "report/compile_cpp.h"
#include "report/cpp_arithmetic.h"
#include "report/cpp_text.h"
#include "space/expr/expression.h"
#include "space/oracle.h"
#include "support/error.h"

namespace cutune::test {
namespace {

const CppBindings bindings{{"a", "integer(a)"}, {"b", "integer(b)"}};
const Scope constants{{"i", {std::int64_t{5}}}, {"mode", {std::string("fast")}}};

constexpr auto operands = std::to_array<std::int64_t>(
    {0, 1, -1, 2, 3, -3, 7, -8, 63, 64, 1000, 3037000500, (1LL << 53) + 1, INT64_MAX, INT64_MIN});

/// Collects a `static_assert` for each evaluation. Undefined behaviour fails it too, since that is
/// no constant expression.
class TranslationCheck {
 public:
  void add_expression(const std::string& text) {
    const std::optional<std::string> code = translate_expression(text, constants, bindings);
    ASSERT_TRUE(code) << text;
    text_ = text;
    source_ += fmt::format(
        "constexpr Value f{}([[maybe_unused]] long long a, [[maybe_unused]] long long b) {{ "
        "return {}; }}\n",
        ++function_count_, code.value_or(""));
  }

  /// For the last expression.
  void add_evaluation(std::int64_t a, std::int64_t b) {
    Scope scope = constants;
    scope.insert({{"a", {a}}, {"b", {b}}});
    std::string expected = "Value{}";
    try {
      const Value value = Expression(text_, "test").evaluate(scope);
      expected = std::holds_alternative<double>(value.data)
                     ? fmt::format("real({})", format_literal(value, CppType::real))
                     : fmt::format("integer({})", format_literal(value, CppType::integer));
    } catch (const InputError&) {
      ++error_count;
    }
    source_ += fmt::format("static_assert(is_same(f{}({}, {}), {}), {});\n", function_count_,
                           format_literal({a}, CppType::integer),
                           format_literal({b}, CppType::integer), expected, string_literal(text_));
  }

  std::string compile() const {
    return compile_cpp(std::string(cpp_arithmetic_source) + R"(
      constexpr bool is_same(Value a, Value b) {
        return a.kind == b.kind && a.whole == b.whole && a.number == b.number;
      })" + source_);
  }

  int error_count = 0;

 private:
  std::string source_;
  std::string text_;
  int function_count_ = 0;
};

TEST(CppExpression, RandomExpressionsEqualTheEvaluator) {
  std::mt19937_64 random(16);
  TranslationCheck check;
  for (int count = 0; count < 600;) {
    const std::string text = print(random_tree(3, random));
    // A power may be a float, which the header treats as an error. The next test has the others.
    if (text.find("**") != std::string::npos) continue;
    ++count;
    check.add_expression(text);
    for (int repeat = 0; repeat < 6; ++repeat) {
      const std::int64_t a = operands.at(random() % operands.size());
      check.add_evaluation(a, operands.at(random() % operands.size()));
    }
  }
  EXPECT_GT(check.error_count, 300);
  EXPECT_LT(check.error_count, 2400);
  EXPECT_EQ(check.compile(), "");
}

TEST(CppExpression, EachOperationEqualsTheEvaluatorAtItsEdges) {
  TranslationCheck check;
  for (const char* text : {"a + b",
                           "a - b",
                           "a * b",
                           "a / b",
                           "a // b",
                           "a % b",
                           "ceil_div(a, b)",
                           "a << b",
                           "a >> b",
                           "a ** abs(b)",
                           "a / 4 // b",
                           "a % (b / 10)",
                           "ceil_div(a, b / 10)",
                           "round(a / b)",
                           "ceil(a / b)",
                           "floor(a / b)",
                           "float(a) < b",
                           "a in [1, 'x', 2.0, 64]",
                           "+a not in []",
                           "a in (b, 6 // b)",
                           "0 < a < 6 // a in range(i)",
                           "bool(a) if mode == 'fast' else 'x'",
                           "mode and (b == 0 or a % b)"}) {
    check.add_expression(text);
    for (const std::int64_t a : operands) {
      for (const std::int64_t b : operands) check.add_evaluation(a, b);
    }
  }
  EXPECT_EQ(check.compile(), "");
}

TEST(CppExpression, UnsupportedOrOversizedExpressionsHaveNoTranslation) {
  std::string nested_chain = "a";
  for (int depth = 0; depth < 40; ++depth) nested_chain = fmt::format("(0 < {} < b)", nested_chain);
  for (const std::string& text : std::vector<std::string>{
           "sqrt(a) > 2", "all(a % k == 0 for k in [2, 3])", "a in range(b)", "unknown > 1",
           "a > 1 and '*/ evil()'", "a < 1e999", "a +", nested_chain, std::string(150, '-') + "a"})
    EXPECT_EQ(translate_expression(text, constants, bindings), std::nullopt) << text;
}

}  // namespace
}  // namespace cutune::test
