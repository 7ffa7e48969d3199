#include "space/solver/enumeration.h"

#include <algorithm>

#include "space/solver/constraint_cache.h"

namespace cutune::solver {
namespace {

using End = Enumeration::End;

/// About 9 MB, shared among a group's constraints.
constexpr std::size_t max_pages = 1 << 16;

class Enumerator {
 public:
  Enumerator(const Group& group, Rows rows, std::uint64_t limit, StepBudget& step_budget)
      : group_(group),
        rows_(rows),
        limit_(limit),
        step_budget_(step_budget),
        levels_(plan_levels(group, group.parameters, 0)),
        point_(group.nothing_bound()) {
    for (const Level& level : levels_) {
      std::vector<ConstraintCache>& tables = tables_.emplace_back();
      for (const Constraint* constraint : level.completed) {
        tables.emplace_back(*constraint, levels_, 1 + (max_pages - 1) / group.constraints.size());
      }
    }
  }

  Enumeration run() && {
    if (levels_.empty()) {
      test_the_empty_choice();
    } else {
      descend(0, false);
    }
    return std::move(result_);
  }

 private:
  void test_the_empty_choice() {
    bool raised = false;
    for (const Constraint* constraint : group_.constraints) {
      const ConstraintResult verdict = constraint->verdict(point_, step_budget_);
      if (verdict == ConstraintResult::rejects) return;
      raised |= verdict == ConstraintResult::raises;
    }
    record(raised);
  }

  void descend(std::size_t depth, bool raised_above) {
    const Level& level = levels_[depth];
    const std::span<ConstraintCache> tables = tables_[depth];
    const auto [begin, end] = level.candidates(point_, step_budget_);
    const bool is_last = depth + 1 == levels_.size();
    for (ConstraintCache& table : tables) table.move_to(point_);

    for (std::uint32_t index = begin; index < end && result_.end == End::complete; ++index) {
      if (step_budget_.exhausted()) {
        result_.end = End::gave_up;
        break;
      }
      point_[level.parameter] = index;
      const ConstraintResult verdict = joint_verdict(tables, index);
      if (verdict == ConstraintResult::rejects) continue;
      const bool raised = raised_above || verdict == ConstraintResult::raises;
      if (is_last) {
        record(raised);
      } else if (level.may_lead_on(point_, step_budget_)) {
        descend(depth + 1, raised);
      }
    }
    point_[level.parameter] = unbound;
  }

  ConstraintResult joint_verdict(std::span<ConstraintCache> tables, std::uint32_t index) {
    step_budget_.spend(std::max<std::size_t>(tables.size(), 1));
    ConstraintResult joint = ConstraintResult::accepts;
    for (ConstraintCache& table : tables) {
      const ConstraintResult verdict = table.verdict(point_, index, step_budget_);
      if (verdict == ConstraintResult::rejects) return verdict;
      if (verdict == ConstraintResult::raises) joint = verdict;
    }
    return joint;
  }

  void record(bool raised) {
    if (++result_.count > limit_) result_.end = End::gave_up;
    if (raised) {
      result_.end = End::raised;
      result_.rows.clear();
    } else if (rows_ == Rows::first && result_.count > 1) {
      return;
    }
    for (const std::size_t parameter : group_.parameters) result_.rows.push_back(point_[parameter]);
  }

  const Group& group_;
  Rows rows_;
  std::uint64_t limit_;
  StepBudget& step_budget_;
  std::vector<Level> levels_;
  std::vector<std::vector<ConstraintCache>> tables_;
  Point point_;
  Enumeration result_;
};

}  // namespace

void Enumeration::write_row(std::size_t row, const Group& group, Point& point) const {
  const std::size_t width = group.parameters.size();
  for (std::size_t k = 0; k < width; ++k) point[group.parameters[k]] = rows[row * width + k];
}

Enumeration enumerate(const Group& group, Rows rows, std::uint64_t limit, StepBudget& step_budget) {
  return Enumerator(group, rows, limit, step_budget).run();
}

}  // namespace cutune::solver
