// One condition of a space, bound to its parameters and constants.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "space/expr/bounds.h"
#include "space/solver/space.h"

namespace cutune::solver {

/// The remaining steps of a search. A step takes a few nanoseconds; counting steps instead of time
/// makes a seeded run reproducible.
struct StepBudget {
  std::int64_t left;

  void spend(std::uint64_t steps) { left -= static_cast<std::int64_t>(steps); }
  bool exhausted() const { return left < 0; }
};

/// In a partial point, the index of a parameter that has no value yet.
constexpr std::uint32_t unbound = std::numeric_limits<std::uint32_t>::max();

/// The half-open range [`begin`, `end`) of a parameter's value indices.
struct IndexRange {
  std::uint32_t begin;
  std::uint32_t end;
};

/// `raises` is not a rejection: the search continues, as another constraint may reject the point.
enum class ConstraintResult : std::uint8_t { rejects, accepts, raises };

class Constraint {
 public:
  /// A parameter that has several values. One that has a single value is a constant here.
  struct Variable {
    std::size_t parameter;
    std::size_t slot;
    const std::vector<Value>* values;
    bool monotonic;  ///< `values` are numbers in ascending or descending order.
  };

  /// Returns one constraint for each operand of a top-level `and`. They point into the first three
  /// arguments. Constant folding is charged to `folding`.
  static std::vector<Constraint> split(const Expression& expression,
                                       const std::vector<Parameter>& parameters,
                                       const Scope& constants, language::Budget& folding);

  const std::vector<Variable>& variables() const { return variables_; }
  const language::Node& root() const { return root_; }
  /// Null for the variables.
  const language::Slots& slots() const { return slots_; }
  /// The cost of one traversal of the tree.
  std::uint64_t steps() const { return steps_; }

  bool uses(std::size_t parameter) const;
  /// The number of assignments to the variables that are unbound in `partial`.
  double completions(const Point& partial) const;

  ConstraintResult verdict(const Point& point, StepBudget& step_budget) const;
  /// False only if the constraint rejects every completion of `partial`.
  bool may_hold(const Point& partial, StepBudget& step_budget) const;
  /// Returns `range` of the unbound `parameter`, without the values at its ends that cannot lead to
  /// a valid point.
  IndexRange trim(IndexRange range, std::size_t parameter, const Point& partial,
                  StepBudget& step_budget) const;

  /// Throws InputError if the constraint raises at `point`, which must be fully bound.
  void report_if_raises(const Point& point) const;

 private:
  Constraint(const language::Program& program, language::Node root, language::Slots slots,
             std::vector<Variable> named, std::vector<language::Bounds> bounds);

  bool holds(const Point& point, language::Slots& slots, language::Budget& budget) const;
  /// The result is valid until this thread's next call.
  std::span<language::Bounds> bounds_at(const Point& partial) const;
  bool may_hold_within(std::span<const language::Bounds> bounds, StepBudget& step_budget) const;

  const language::Program* program_;
  language::Node root_;
  language::Slots slots_;
  std::vector<Variable> named_;  ///< Used by the whole expression; for messages.
  std::vector<Variable> variables_;
  std::vector<language::Bounds> bounds_;
  std::uint64_t steps_;
};

}  // namespace cutune::solver
