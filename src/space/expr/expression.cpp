#include "space/expr/expression.h"

#include <fmt/core.h>

#include "core/number.h"
#include "space/expr/evaluator.h"
#include "space/expr/operators.h"
#include "space/expr/program.h"

namespace cutune {
namespace {

using namespace language;

Number make_number(const Value& value, const Program& program) {
  const Number number = to_number(value);
  if (!number.valid())
    program.reject({fmt::format("This must be a number, not {}.", type_name(value))});
  return number;
}

}  // namespace

Expression::Expression(std::string text, std::string origin)
    : program_(std::make_shared<Program>(std::move(text), std::move(origin))) {}

const std::string& Expression::text() const { return program_->text; }
const std::string& Expression::origin() const { return program_->origin; }
const std::set<std::string>& Expression::names() const { return program_->names; }

void Expression::check_names(const Scope& scope) const { program_->bind(scope); }

Value Expression::evaluate(const Scope& scope) const {
  Slots slots = program_->bind(scope);
  try {
    Budget budget;
    return language::evaluate(program_->root, slots, budget);
  } catch (const EvaluationError& fault) {
    program_->reject(fault, slots);
  }
}

bool Expression::holds(const Scope& scope) const { return truthy(evaluate(scope)); }

std::int64_t Expression::integer(const Scope& scope) const {
  const Value value = evaluate(scope);
  const Number number = make_number(value, *program_);
  const Number whole = apply(Op::truncate, number, number);
  if (!whole.valid()) {
    program_->reject(
        {fmt::format("This must fit in a 64-bit integer, but is {}.", to_text(value))});
  }
  if (whole.real() != number.real()) {
    program_->reject({fmt::format(
        "This must be a whole number, but is {}. Divide with // or ceil_div().", to_text(value))});
  }
  return whole.get_integer();
}

double Expression::number(const Scope& scope) const {
  return make_number(evaluate(scope), *program_).real();
}

}  // namespace cutune
