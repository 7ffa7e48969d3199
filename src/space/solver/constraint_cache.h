// A constraint's results, computed lazily a page at a time and then cached.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "space/expr/lanes.h"
#include "space/solver/group.h"

namespace cutune::solver {

/// Entries are numbered in the iteration order of `levels`, so a search uses most of each page that
/// it accesses.
class ConstraintCache {
 public:
  ConstraintCache(const Constraint& constraint, const std::vector<Level>& levels,
                  std::size_t max_pages);

  /// To be called whenever a variable other than the last has changed.
  void move_to(const Point& point);

  /// `last` is the index of the last variable in `point`.
  ConstraintResult verdict(const Point& point, std::uint32_t last, StepBudget& step_budget) {
    if (pages_.empty()) return constraint_->verdict(point, step_budget);
    const std::uint64_t entry = first_of_row_ + last;
    const std::uint64_t number = entry / language::lane_count;
    Page& page = pages_[number & page_mask_];
    if (page.number != number) fill(page, number, step_budget);
    ConstraintResult& known = page.verdicts[entry % language::lane_count];
    if (known == undecided) known = constraint_->verdict(point, step_budget);
    return known;
  }

 private:
  static constexpr auto undecided = static_cast<ConstraintResult>(0xFF);

  struct Page {
    std::uint64_t number = std::numeric_limits<std::uint64_t>::max();
    std::array<ConstraintResult, language::lane_count> verdicts;
  };

  struct Axis {
    Constraint::Variable variable;
    std::uint64_t stride;
    language::Block numbers;

    language::Lanes evaluate_lanes(std::uint64_t first_entry);
  };

  void fill(Page& page, std::uint64_t number, StepBudget& step_budget);

  const Constraint* constraint_;
  language::LaneEvaluator evaluator_;
  std::vector<Axis> axes_;   ///< The last variable first.
  std::vector<Page> pages_;  ///< A direct-mapped cache. Empty if entry numbers would overflow.
  std::uint64_t page_mask_ = 0;
  std::uint64_t first_of_row_ = 0;
};

}  // namespace cutune::solver
