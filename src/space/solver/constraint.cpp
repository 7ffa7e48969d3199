#include "space/solver/constraint.h"

#include <algorithm>

#include "core/number.h"
#include "space/expr/evaluator.h"
#include "space/expr/operators.h"
#include "space/expr/program.h"

namespace cutune::solver {
namespace {

using namespace language;

constexpr std::uint64_t steps_to_start = 4;
constexpr std::uint64_t steps_to_throw = 1000;

void collect_conjuncts(const Node& node, std::vector<const Node*>& conjuncts) {
  if (node.kind != Node::Kind::conjunction) {
    conjuncts.push_back(&node);
    return;
  }
  for (const Node& operand : node.operands) collect_conjuncts(operand, conjuncts);
}

bool reads(const Node& node, std::size_t slot) {
  if (node.kind == Node::Kind::variable) return node.slot == slot;
  return std::ranges::any_of(node.operands,
                             [&](const Node& operand) { return reads(operand, slot); });
}

std::uint64_t steps_to_walk(const Node& node) {
  std::uint64_t steps = node.kind == Node::Kind::operation ? get_step_cost(node.op) : 1;
  for (const Node& operand : node.operands) steps += steps_to_walk(operand);
  return steps;
}

Bounds bounds_of_all(const std::vector<Value>& values) {
  Bounds bounds = compute_bounds(values[0]);
  for (const Value& value : values) bounds = hull(bounds, compute_bounds(value));
  return bounds;
}

bool is_monotonic(const std::vector<Value>& values) {
  const auto real = [](const Value& value) { return to_number(value).real(); };
  return std::ranges::is_sorted(values, std::less(), real) ||
         std::ranges::is_sorted(values, std::greater(), real);
}

/// Bisects for the largest count, up to `most`, that passes `test`. The result is usually 0.
template <typename Test>
std::uint32_t find_max_count(std::uint32_t most, Test test) {
  if (most == 0 || !test(1)) return 0;
  std::uint32_t passing = 1;
  while (passing < most) {
    const std::uint32_t middle = most - (most - passing) / 2;
    if (test(middle)) {
      passing = middle;
    } else {
      most = middle - 1;
    }
  }
  return passing;
}

/// Python would treat a list or a string as true, so the constraint would reject no point.
void reject_list_or_string(const Node& conjunct, const Program& program) {
  using Kind = Node::Kind;
  if (conjunct.kind == Kind::list || conjunct.kind == Kind::comprehension ||
      conjunct.kind == Kind::generator)
    program.reject({"This is a list, not a condition. Join conditions with 'and', or use all().",
                    conjunct.position});
  if (conjunct.kind == Kind::literal && std::holds_alternative<std::string>(conjunct.value.data))
    program.reject({"This is a string, not a condition. Take away its quotes.", conjunct.position});
}

}  // namespace

std::vector<Constraint> Constraint::split(const Expression& expression,
                                          const std::vector<Parameter>& parameters,
                                          const Scope& constants, Budget& folding) {
  const Program& program = expression.program();
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  Slots slots = program.bind(constants, names);

  std::vector<Variable> named;
  std::vector<Bounds> bounds(slots.size());
  for (std::size_t parameter = 0; parameter < parameters.size(); ++parameter) {
    const auto& [name, values] = parameters[parameter];
    const auto input = program.inputs.find(name);
    if (input == program.inputs.end()) continue;
    const std::size_t slot = input->second.slot;
    if (values.size() == 1) {
      slots[slot] = values.data();
    } else {
      bounds[slot] = bounds_of_all(values);
      named.push_back({parameter, slot, &values, bounds[slot] && is_monotonic(values)});
    }
  }
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot]) bounds[slot] = compute_bounds(*slots[slot]);
  }

  std::vector<const Node*> conjuncts;
  collect_conjuncts(program.root, conjuncts);
  std::vector<Constraint> constraints;
  constraints.reserve(conjuncts.size());
  for (const Node* conjunct : conjuncts) {
    reject_list_or_string(*conjunct, program);
    constraints.push_back(
        {program, fold_constants(*conjunct, slots, folding), slots, named, bounds});
  }
  return constraints;
}

Constraint::Constraint(const Program& program, Node root, Slots slots, std::vector<Variable> named,
                       std::vector<Bounds> bounds)
    : program_(&program),
      root_(std::move(root)),
      slots_(std::move(slots)),
      named_(std::move(named)),
      bounds_(std::move(bounds)),
      steps_(steps_to_walk(root_)) {
  for (const Variable& variable : named_) {
    if (reads(root_, variable.slot)) variables_.push_back(variable);
  }
}

bool Constraint::uses(std::size_t parameter) const {
  return std::ranges::find(variables_, parameter, &Variable::parameter) != variables_.end();
}

double Constraint::completions(const Point& partial) const {
  double count = 1;
  for (const Variable& variable : variables_) {
    if (partial[variable.parameter] == unbound)
      count *= static_cast<double>(variable.values->size());
  }
  return count;
}

bool Constraint::holds(const Point& point, Slots& slots, Budget& budget) const {
  slots = slots_;
  for (const Variable& variable : named_) {
    const std::uint32_t index = point[variable.parameter];
    if (index != unbound) slots[variable.slot] = &(*variable.values)[index];
  }
  return truthy(evaluate(root_, slots, budget));
}

ConstraintResult Constraint::verdict(const Point& point, StepBudget& step_budget) const {
  thread_local Slots slots;  // Reused to save an allocation in each of millions of calls.
  Budget budget;
  ConstraintResult result = ConstraintResult::raises;
  try {
    result = holds(point, slots, budget) ? ConstraintResult::accepts : ConstraintResult::rejects;
  } catch (const EvaluationError&) {
    step_budget.spend(steps_to_throw);
    // Bounds tolerate 64-bit overflow, and must reject here what they would have pruned early.
    if (!may_hold(point, step_budget)) result = ConstraintResult::rejects;
  }
  step_budget.spend(steps_to_start + std::min(budget.spent(), max_steps));
  return result;
}

std::span<Bounds> Constraint::bounds_at(const Point& partial) const {
  thread_local std::vector<Bounds> bounds;
  bounds = bounds_;
  for (const Variable& variable : variables_) {
    const std::uint32_t index = partial[variable.parameter];
    if (index != unbound) bounds[variable.slot] = compute_bounds((*variable.values)[index]);
  }
  return bounds;
}

bool Constraint::may_hold_within(std::span<const Bounds> bounds, StepBudget& step_budget) const {
  step_budget.spend(steps_to_start + 2 * steps_);
  const Bounds result = compute_bounds(root_, bounds);
  return !result || !result->surely_false();
}

bool Constraint::may_hold(const Point& partial, StepBudget& step_budget) const {
  return may_hold_within(bounds_at(partial), step_budget);
}

IndexRange Constraint::trim(IndexRange range, std::size_t parameter, const Point& partial,
                            StepBudget& step_budget) const {
  const Variable& variable = *std::ranges::find(variables_, parameter, &Variable::parameter);
  if (!variable.monotonic) return range;
  const std::vector<Value>& values = *variable.values;
  const std::span<Bounds> bounds = bounds_at(partial);
  const auto hopeless = [&](std::uint32_t first, std::uint32_t last) {
    bounds[variable.slot] = hull(compute_bounds(values[first]), compute_bounds(values[last]));
    return !may_hold_within(bounds, step_budget);
  };
  range.begin += find_max_count(range.end - range.begin, [&](std::uint32_t count) {
    return hopeless(range.begin, range.begin + count - 1);
  });
  range.end -= find_max_count(range.end - range.begin, [&](std::uint32_t count) {
    return hopeless(range.end - count, range.end - 1);
  });
  return range;
}

void Constraint::report_if_raises(const Point& point) const {
  Slots slots;
  try {
    Budget budget;
    holds(point, slots, budget);
  } catch (const EvaluationError& fault) {
    program_->reject(fault, slots);
  }
}

}  // namespace cutune::solver
