#include "space/solver/group.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace cutune::solver {
namespace {

/// With fewer completions than this, trying them all costs no more than bounding them.
constexpr double completions_worth_bounding = 32;
constexpr std::uint32_t values_worth_bisecting = 128;

/// For each parameter, the label of its connected component in the constraint graph.
std::vector<std::size_t> label_ties(std::size_t parameter_count,
                                    const std::vector<Constraint>& constraints) {
  std::vector<std::size_t> labels(parameter_count);
  std::iota(labels.begin(), labels.end(), 0);
  for (const Constraint& constraint : constraints) {
    for (const Constraint::Variable& variable : constraint.variables()) {
      const std::size_t merged = labels[variable.parameter];
      const std::size_t kept = labels[constraint.variables()[0].parameter];
      std::ranges::replace(labels, merged, kept);
    }
  }
  return labels;
}

double combinations(const Group& group) {
  double count = 1;
  for (const std::size_t parameter : group.parameters) count *= group.get_value_count(parameter);
  return count;
}

/// For each parameter, the fewest completions of a constraint that uses it.
std::vector<double> distances_to_a_verdict(const Group& group, const Point& partial) {
  std::vector<double> distances(partial.size(), HUGE_VAL);
  for (const Constraint* constraint : group.constraints) {
    const double completions = constraint->completions(partial);
    for (const Constraint::Variable& variable : constraint->variables()) {
      distances[variable.parameter] = std::min(distances[variable.parameter], completions);
    }
  }
  return distances;
}

}  // namespace

std::vector<Group> independent_groups(const std::vector<Parameter>& parameters,
                                      const std::vector<Constraint>& constraints) {
  const auto sizes = std::make_shared<std::vector<std::uint32_t>>();
  for (const Parameter& parameter : parameters) sizes->push_back(parameter.values.size());

  const std::vector<std::size_t> labels = label_ties(parameters.size(), constraints);
  std::map<std::size_t, Group> by_label;
  for (std::size_t parameter = 0; parameter < parameters.size(); ++parameter) {
    if ((*sizes)[parameter] != 1) by_label[labels[parameter]].parameters.push_back(parameter);
  }
  for (const Constraint& constraint : constraints) {
    const auto& variables = constraint.variables();
    const std::size_t label =
        variables.empty() ? parameters.size() : labels[variables[0].parameter];
    by_label[label].constraints.push_back(&constraint);
  }

  std::vector<Group> groups;
  for (auto& [label, group] : by_label) {
    group.sizes = sizes;
    std::ranges::stable_sort(group.parameters, {},
                             [&](std::size_t parameter) { return (*sizes)[parameter]; });
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, {}, combinations);
  return groups;
}

IndexRange Level::candidates(const Point& partial, StepBudget& step_budget) const {
  IndexRange range{0, size};
  if (size < values_worth_bisecting) return range;
  for (const Constraint* constraint : involved)
    range = constraint->trim(range, parameter, partial, step_budget);
  return range;
}

bool Level::may_lead_on(const Point& partial, StepBudget& step_budget) const {
  return std::ranges::all_of(bounded, [&](const Constraint* constraint) {
    return constraint->may_hold(partial, step_budget);
  });
}

std::vector<Level> plan_levels(const Group& group, std::vector<std::size_t> preferred,
                               std::size_t fixed) {
  std::vector<Level> levels;
  Point partial = group.nothing_bound();
  while (!preferred.empty()) {
    const std::vector<double> distances = distances_to_a_verdict(group, partial);
    const auto next =
        levels.size() < fixed
            ? preferred.begin()
            : std::ranges::min_element(
                  preferred, {}, [&](std::size_t parameter) { return distances[parameter]; });
    Level& level = levels.emplace_back(Level{*next, group.get_value_count(*next)});
    preferred.erase(next);
    partial[level.parameter] = 0;
    for (const Constraint* constraint : group.constraints) {
      if (!constraint->uses(level.parameter)) continue;
      level.involved.push_back(constraint);
      const double completions = constraint->completions(partial);
      if (completions == 1) level.completed.push_back(constraint);
      if (completions >= completions_worth_bounding) level.bounded.push_back(constraint);
    }
  }
  return levels;
}

}  // namespace cutune::solver
