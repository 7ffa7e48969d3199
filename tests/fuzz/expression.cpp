// Constraints and fills take faster paths than a single evaluation does, and must agree with it.
#include "space/expr/expression.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "fuzz.h"
#include "space/expr/evaluator.h"
#include "space/expr/operators.h"
#include "space/expr/program.h"
#include "space/solver/space.h"

namespace cutune::test {
namespace {

constexpr std::int64_t first_i = -2;
constexpr std::size_t i_count = 6;

/// Nothing where it raises. An input that is merely slow is refused.
std::optional<Value> plain_value(const Expression& expression, const Scope& scope) {
  constexpr std::uint64_t steps = 2000;
  language::Slots slots = expression.program().bind(scope);
  language::Budget budget(steps);
  try {
    return language::evaluate(expression.program().root, slots, budget);
  } catch (const language::EvaluationError&) {
    if (budget.spent() > steps) throw InputError("too slow");
    return std::nullopt;
  }
}

void check_as_fill(const Expression& expression, const Scope& scope,
                   const std::vector<std::optional<Value>>& values) {
  const auto is_number = [](const std::optional<Value>& value) { return value && to_real(*value); };
  if (!std::ranges::all_of(values, is_number)) return;
  std::array<double, i_count> filled{};
  expression.tabulate(scope, first_i, filled);
  for (std::size_t i = 0; i < i_count; ++i) {
    const double plain = *to_real(*values[i]);
    require(filled[i] == plain || (std::isnan(filled[i]) && std::isnan(plain)),
            "a fill has the expression's values");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const Expression expression(std::string(input), "input");
  const Scope constants{{"n", {std::int64_t{96}}}, {"s", {"half"}}};
  const Parameter a{"a", {{std::int64_t{0}}, {std::int64_t{3}}, {2.5}, {INT64_MAX}}};
  Parameter i{"i"};
  for (std::int64_t value = first_i; i.values.size() < i_count; ++value)
    i.values.push_back({value});

  std::uint64_t valid = 0;
  for (const Value& a_value : a.values) {
    Scope scope = constants;
    scope["a"] = a_value;
    std::vector<std::optional<Value>> values;
    for (const Value& i_value : i.values) {
      scope["i"] = i_value;
      const auto& value = values.emplace_back(plain_value(expression, scope));
      valid += value && language::truthy(*value);
    }
    scope.erase("i");
    check_as_fill(expression, scope, values);
  }
  const Space space({a, i}, {expression}, constants);
  require(space.count() == valid, "a space counts the points that meet its constraint");
  require(space.list(valid + 1).value().size() == valid, "a space lists those points");
}

}  // namespace cutune::test
