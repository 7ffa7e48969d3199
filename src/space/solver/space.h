// The configurations of a job: every assignment of parameter values that satisfies the constraints.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "space/expr/expression.h"

namespace cutune {

struct Parameter {
  std::string name;
  std::vector<Value> values;  ///< Distinct, and at least one.
};

/// For each parameter, an index into its values.
using Point = std::vector<std::uint32_t>;

/// The parameters' names and their values at `point`.
Scope values_at(const std::vector<Parameter>& parameters, const Point& point);

class Space {
 public:
  /// Constraints may name the parameters and `constants`.
  Space(std::vector<Parameter> parameters, std::vector<Expression> constraints, Scope constants);

  const std::vector<Parameter>& parameters() const;

  /// The point count, ignoring constraints. A double, since it may exceed 2^64.
  double cartesian() const;

  /// The number of valid points, or nullopt if counting would take many seconds.
  std::optional<std::uint64_t> count() const;

  /// Every valid point, the last parameter changing fastest. Returns nullopt, within a fraction of
  /// a second, if there are more than `limit` or finding them would take longer.
  std::optional<std::vector<Point>> list(std::size_t limit) const;

  /// A random valid point, without listing the space; nullopt if none is found within the budget.
  std::optional<Point> sample(std::mt19937_64& random) const;

  /// Whether `point` satisfies the constraints. False if a constraint raises.
  bool contains(const Point& point) const;

  Scope values_at(const Point& point) const { return cutune::values_at(parameters(), point); }

 private:
  struct Plan;
  std::shared_ptr<const Plan> plan_;
};

}  // namespace cutune
