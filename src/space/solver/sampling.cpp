#include "space/solver/sampling.h"

#include <algorithm>
#include <numeric>

#include "space/solver/draw.h"

namespace cutune::solver {
namespace {

constexpr std::int64_t guessing_steps = 100'000;
constexpr std::int64_t first_search_steps = 20'000;
constexpr std::int64_t last_search_steps = 30'000'000;
constexpr std::int64_t wandering_steps = 200'000;

class Sampler {
 public:
  Sampler(const Group& group, std::mt19937_64& random)
      : group_(group), random_(random), point_(group.nothing_bound()) {}

  /// Rejection sampling: exactly uniform, but only feasible if valid assignments are not rare.
  bool guess() {
    for (step_budget_ = {guessing_steps}; !step_budget_.exhausted();) {
      for (const std::size_t parameter : group_.parameters) choose_any(parameter);
      if (none_rejects(group_.constraints)) return true;
    }
    return false;
  }

  /// Backtracks in a random order. An early assignment may have no valid completion, so the search
  /// restarts, with a larger step budget each time.
  bool search() {
    std::vector<std::size_t> order = group_.parameters;
    for (std::int64_t steps = first_search_steps; steps <= last_search_steps; steps += steps / 2) {
      shuffle_front(order, order.size(), random_);
      point_ = group_.nothing_bound();
      step_budget_ = {steps};
      if (descend(plan_levels(group_, order, 1))) return true;
      if (!step_budget_.exhausted()) break;
    }
    return false;
  }

  /// `search` is biased towards points whose early assignments leave few completions. A random walk
  /// over valid points tends to the uniform distribution, and so reduces that bias.
  void wander() {
    std::vector<std::vector<const Constraint*>> affected(point_.size());
    for (const Constraint* constraint : group_.constraints) {
      for (const auto& variable : constraint->variables())
        affected[variable.parameter].push_back(constraint);
    }
    for (step_budget_ = {wandering_steps}; !step_budget_.exhausted();) {
      const std::size_t parameter =
          group_.parameters[draw_below(group_.parameters.size(), random_)];
      const std::uint32_t before = point_[parameter];
      choose_any(parameter);
      if (!none_rejects(affected[parameter])) point_[parameter] = before;
    }
  }

  const Point& point() const { return point_; }

 private:
  void choose_any(std::size_t parameter) {
    step_budget_.spend(1);
    point_[parameter] = draw_below(group_.get_value_count(parameter), random_);
  }

  bool none_rejects(const std::vector<const Constraint*>& constraints) {
    return std::ranges::none_of(constraints, [&](const Constraint* constraint) {
      return constraint->verdict(point_, step_budget_) == ConstraintResult::rejects;
    });
  }

  bool descend(std::span<const Level> levels) {
    if (levels.empty()) return true;
    const Level& level = levels.front();
    const auto [begin, end] = level.candidates(point_, step_budget_);
    const std::uint64_t count = end - begin;
    if (count == 0) return false;
    // A stride coprime to `count` visits each value once, and needs no memory.
    const std::uint64_t start = draw_below(count, random_);
    std::uint64_t stride = draw_below(count, random_);
    while (std::gcd(stride, count) != 1) stride = draw_below(count, random_);
    for (std::uint64_t tried = 0; tried < count && !step_budget_.exhausted(); ++tried) {
      step_budget_.spend(1);
      point_[level.parameter] = begin + (start + tried * stride) % count;
      if (none_rejects(level.completed) && level.may_lead_on(point_, step_budget_) &&
          descend(levels.subspan(1))) {
        return true;
      }
    }
    point_[level.parameter] = unbound;
    return false;
  }

  const Group& group_;
  std::mt19937_64& random_;
  Point point_;
  StepBudget step_budget_ = {};
};

}  // namespace

bool sample(const Group& group, std::mt19937_64& random, Point& point) {
  Sampler sampler(group, random);
  if (!sampler.guess()) {
    if (group.parameters.empty() || !sampler.search()) return false;
    sampler.wander();
  }
  for (const std::size_t parameter : group.parameters)
    point[parameter] = sampler.point()[parameter];
  return true;
}

}  // namespace cutune::solver
