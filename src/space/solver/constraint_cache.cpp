#include "space/solver/constraint_cache.h"

#include <algorithm>
#include <bit>

namespace cutune::solver {

using language::lane_count;

ConstraintCache::ConstraintCache(const Constraint& constraint, const std::vector<Level>& levels,
                                 std::size_t max_pages)
    : constraint_(&constraint), evaluator_(constraint.slots()) {
  const std::vector<Constraint::Variable>& variables = constraint.variables();
  std::int64_t entries = 1;
  for (std::size_t depth = levels.size(); depth-- > 0;) {
    const auto variable =
        std::ranges::find(variables, levels[depth].parameter, &Constraint::Variable::parameter);
    if (variable == variables.end()) continue;
    axes_.push_back({*variable, static_cast<std::uint64_t>(entries)});
    if (__builtin_mul_overflow(entries, variable->values->size(), &entries)) return;
  }
  pages_.resize(std::bit_ceil(std::min(entries / lane_count, max_pages - 1) + 1));
  page_mask_ = pages_.size() - 1;
}

void ConstraintCache::move_to(const Point& point) {
  first_of_row_ = 0;
  for (const Axis& axis : std::span(axes_).subspan(1)) {
    first_of_row_ += point[axis.variable.parameter] * axis.stride;
  }
}

language::Lanes ConstraintCache::Axis::evaluate_lanes(std::uint64_t first_entry) {
  const std::vector<Value>& values = *variable.values;
  std::size_t index = first_entry / stride % values.size();
  std::uint64_t run = stride - first_entry % stride;
  const bool uniform = run >= lane_count;
  const std::size_t needed = uniform ? 1 : lane_count;
  language::Number number = language::to_number(values[index]);
  for (language::Number& lane : std::span(numbers).first(needed)) {
    lane = number;
    if (--run > 0) continue;
    run = stride;
    if (++index == values.size()) index = 0;
    number = language::to_number(values[index]);
  }
  return {numbers.data(), uniform};
}

void ConstraintCache::fill(Page& page, std::uint64_t number, StepBudget& step_budget) {
  constexpr std::size_t lanes_in_a_step = 8;
  step_budget.spend(constraint_->steps() * lane_count / lanes_in_a_step);
  for (Axis& axis : axes_)
    evaluator_.set(axis.variable.slot, axis.evaluate_lanes(number * lane_count));
  const language::Lanes results = evaluator_.evaluate(constraint_->root());
  page.number = number;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const language::Number result = results[lane];
    page.verdicts[lane] = !result.valid()   ? undecided
                          : result.truthy() ? ConstraintResult::accepts
                                            : ConstraintResult::rejects;
  }
}

}  // namespace cutune::solver
