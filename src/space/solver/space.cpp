#include "space/solver/space.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "space/solver/draw.h"
#include "space/solver/enumeration.h"
#include "space/solver/sampling.h"
#include "support/error.h"

namespace cutune {
namespace {

using namespace solver;
using End = Enumeration::End;

constexpr std::size_t max_constraints = 10'000;
constexpr std::int64_t counting_steps = 500'000'000;
constexpr std::int64_t listing_steps = 100'000'000;
/// The steps that `sample` spends, once, on enumerating groups in order to sample them uniformly.
constexpr std::int64_t presampling_steps = 20'000'000;
constexpr std::uint64_t max_presampled_rows = 200'000;
constexpr std::size_t max_uncounted_row_length = 16;

/// An enumeration of each group, and the product of their counts.
struct Census {
  std::vector<Enumeration> parts;
  std::uint64_t total = 1;
};

/// Sorts by a stable pass for each parameter, which is several times faster than comparing points.
std::vector<Point> in_order(const std::vector<Group>& groups, const Census& census,
                            const std::vector<Parameter>& parameters) {
  const std::size_t width = parameters.size();
  std::vector<Point> points(census.total, Point(width));
  std::uint64_t period = 1;
  for (std::size_t g = 0; g < census.parts.size(); ++g) {
    const Enumeration& part = census.parts[g];
    for (std::size_t k = 0; k < points.size(); ++k)
      part.write_row(k / period % part.count, groups[g], points[k]);
    period *= part.count;
  }
  std::vector<Point> sorted(points.size());
  for (std::size_t parameter = width; parameter-- > 0;) {
    if (parameters[parameter].values.size() == 1) continue;
    std::vector<std::size_t> starts(parameters[parameter].values.size() + 1);
    for (const Point& point : points) ++starts[point[parameter] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Point& point : points) sorted[starts[point[parameter]]++].swap(point);
    points.swap(sorted);
  }
  return points;
}

}  // namespace

struct Space::Plan {
  std::vector<Parameter> parameters;
  std::vector<Expression> expressions;
  Scope constants;
  std::vector<Constraint> constraints;
  std::vector<Group> groups;

  mutable std::once_flag presampling;
  mutable std::vector<Enumeration> presampled;

  void report_raising_constraint(const Point& point) const {
    for (const Constraint& constraint : constraints) constraint.report_if_raises(point);
  }

  /// Returns nullopt if there are more than `limit` points, or `step_budget` is exhausted.
  std::optional<Census> take_census(Rows rows, std::uint64_t limit, StepBudget step_budget) const {
    Census census;
    bool complete = true;
    bool all_have_points = true;
    for (const Group& group : groups) {
      // Once `complete` is false, it only matters whether the other groups have any point.
      Enumeration part = enumerate(group, rows, complete ? limit / census.total : 0, step_budget);
      if (part.end == End::complete && part.count == 0) return Census{.total = 0};
      all_have_points &= part.count > 0;
      complete &= part.end == End::complete;
      if (complete) census.total *= part.count;
      census.parts.push_back(std::move(part));
    }
    if (complete) return census.total <= limit ? std::optional(std::move(census)) : std::nullopt;
    if (all_have_points) {
      Point point(parameters.size());
      for (std::size_t g = 0; g < groups.size(); ++g)
        census.parts[g].write_row(0, groups[g], point);
      report_raising_constraint(point);
    }
    return std::nullopt;
  }

  const std::vector<Enumeration>& small_groups_listed() const {
    std::call_once(presampling, [this] {
      StepBudget step_budget{presampling_steps};
      for (const Group& group : groups) {
        Enumeration part = enumerate(group, Rows::all, max_presampled_rows, step_budget);
        presampled.push_back(part.end == End::gave_up ? Enumeration{End::gave_up}
                                                      : std::move(part));
      }
    });
    return presampled;
  }
};

Space::Space(std::vector<Parameter> parameters, std::vector<Expression> constraints,
             Scope constants) {
  for (const Parameter& parameter : parameters) {
    if (parameter.values.empty())
      throw InputError("The parameter '{}' has no values.", parameter.name);
  }
  if (constraints.size() > max_constraints)
    throw InputError("There are more than {} constraints.", max_constraints);
  const auto plan = std::make_shared<Plan>();
  plan->parameters = std::move(parameters);
  plan->expressions = std::move(constraints);
  plan->constants = std::move(constants);
  language::Budget folding;
  for (const Expression& expression : plan->expressions) {
    std::ranges::move(Constraint::split(expression, plan->parameters, plan->constants, folding),
                      std::back_inserter(plan->constraints));
  }
  plan->groups = independent_groups(plan->parameters, plan->constraints);
  plan_ = plan;
}

const std::vector<Parameter>& Space::parameters() const { return plan_->parameters; }

double Space::cartesian() const {
  double count = 1;
  for (const Parameter& parameter : parameters())
    count *= static_cast<double>(parameter.values.size());
  return count;
}

std::optional<std::uint64_t> Space::count() const {
  const std::optional<Census> census =
      plan_->take_census(Rows::first, std::numeric_limits<std::uint64_t>::max(), {counting_steps});
  return census ? std::optional(census->total) : std::nullopt;
}

std::optional<std::vector<Point>> Space::list(std::size_t limit) const {
  // Wide rows are counted first, so that more than `limit` of them are never allocated.
  const bool may_be_too_many = cartesian() > static_cast<double>(limit);
  if (may_be_too_many && parameters().size() > max_uncounted_row_length &&
      !plan_->take_census(Rows::first, limit, {listing_steps})) {
    return std::nullopt;
  }
  const std::optional<Census> census = plan_->take_census(Rows::all, limit, {listing_steps});
  if (!census) return std::nullopt;
  return in_order(plan_->groups, *census, parameters());
}

std::optional<Point> Space::sample(std::mt19937_64& random) const {
  const std::vector<Enumeration>& listed = plan_->small_groups_listed();
  Point point(parameters().size());
  for (std::size_t g = 0; g < listed.size(); ++g) {
    const Enumeration& part = listed[g];
    const Group& group = plan_->groups[g];
    if (part.end == End::gave_up) {
      if (!solver::sample(group, random, point)) return std::nullopt;
      continue;
    }
    if (part.count == 0) return std::nullopt;
    part.write_row(part.end == End::raised ? 0 : draw_below(part.count, random), group, point);
  }
  plan_->report_raising_constraint(point);
  return point;
}

bool Space::contains(const Point& point) const {
  StepBudget uncounted{};
  return std::ranges::all_of(plan_->constraints, [&](const Constraint& constraint) {
    return constraint.verdict(point, uncounted) == ConstraintResult::accepts;
  });
}

Scope values_at(const std::vector<Parameter>& parameters, const Point& point) {
  Scope scope;
  for (std::size_t k = 0; k < point.size(); ++k) {
    scope.emplace(parameters[k].name, parameters[k].values[point[k]]);
  }
  return scope;
}

}  // namespace cutune
