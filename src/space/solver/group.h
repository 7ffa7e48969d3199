// Parameters that are connected by constraints, and the order in which to assign them.
#pragma once

#include <vector>

#include "space/solver/constraint.h"

namespace cutune::solver {

/// Groups are independent of each other. Constraints with no variable form groups with no
/// parameter, and parameters with a single value are in no group.
struct Group {
  std::vector<std::size_t> parameters;  ///< Those with the fewest values first.
  std::vector<const Constraint*> constraints;
  /// For each parameter of the whole space, its number of values.
  std::shared_ptr<const std::vector<std::uint32_t>> sizes;

  std::uint32_t get_value_count(std::size_t parameter) const { return (*sizes)[parameter]; }
  Point nothing_bound() const { return Point(sizes->size(), unbound); }
};

/// Smallest first, so that an unsatisfiable group is found before a large one is searched.
std::vector<Group> independent_groups(const std::vector<Parameter>& parameters,
                                      const std::vector<Constraint>& constraints);

/// One step of a backtracking search: assign a parameter, then test.
struct Level {
  std::size_t parameter;
  std::uint32_t size;
  std::vector<const Constraint*> involved;   ///< Constraints that use `parameter`.
  std::vector<const Constraint*> completed;  ///< All their variables are bound now.
  std::vector<const Constraint*> bounded;    ///< Not complete, but worth testing by their bounds.

  /// The value indices to try. Call before `parameter` is bound.
  IndexRange candidates(const Point& partial, StepBudget& step_budget) const;
  /// Call after `parameter` is bound.
  bool may_lead_on(const Point& partial, StepBudget& step_budget) const;
};

/// Returns levels that complete constraints early. `preferred` holds the group's parameters: its
/// first `fixed` entries keep their positions, and its order breaks ties.
std::vector<Level> plan_levels(const Group& group, std::vector<std::size_t> preferred,
                               std::size_t fixed);

}  // namespace cutune::solver
