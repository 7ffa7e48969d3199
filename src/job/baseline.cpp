#include "job/baseline.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/encoding.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t max_candidates = 64;
constexpr std::size_t max_listed_count = 200'000;

/// Returns the block's distance from 256 threads, then from the default shape.
std::pair<double, double> oddness(const Scope& parameters, std::size_t axes) {
  const Dim3 customary = get_default_block(axes);
  double size = 0;
  double shape = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto found = parameters.find(block_names[axis]);
    const double length = found == parameters.end() ? 1 : as_number(found->second, found->first);
    const double octaves = std::log2(std::max(length, 1.0) / static_cast<double>(customary[axis]));
    size += octaves;
    shape += std::abs(octaves);
  }
  return {std::round(1000 * std::abs(size)), shape};
}

/// Returns `requested` with every block that the space has on the axes that `given` leaves unset.
std::vector<Scope> with_each_block(const Instance& instance, const Scope& requested,
                                   const Scope& given) {
  std::vector<Scope> all{requested};
  for (const Parameter& parameter : instance.space().parameters()) {
    if (given.contains(parameter.name) || !is_block_name(parameter.name)) continue;
    std::vector<Scope> longer;
    for (const Scope& scope : all) {
      for (const Value& value : parameter.values) {
        if (longer.size() < max_listed_count) longer.emplace_back(scope)[parameter.name] = value;
      }
    }
    all = std::move(longer);
  }
  return all;
}

std::vector<Point> some_points(const Space& space) {
  if (auto all = space.list(max_listed_count)) return std::move(*all);
  std::vector<Point> points;
  std::mt19937_64 random(0);  // The baseline must not vary with the seed.
  while (points.size() < max_candidates) {
    auto point = space.sample(random);
    if (!point) break;
    points.push_back(std::move(*point));
  }
  return points;
}

/// Returns the valid points that agree with `fixed` and change the fewest values of `requested`.
std::vector<Scope> nearest_valid(const Space& space, const Scope& requested, const Scope& fixed) {
  std::vector<Scope> nearest;
  std::size_t fewest = space.parameters().size();
  for (const Point& point : some_points(space)) {
    std::size_t changes = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      const auto& [name, values] = space.parameters()[i];
      if (values[point[i]] == requested.at(name)) continue;
      changes += fixed.contains(name) ? point.size() + 1 : !is_block_name(name);
    }
    if (changes > fewest) continue;
    if (std::exchange(fewest, changes) > changes) nearest.clear();
    if (nearest.size() < max_listed_count / max_candidates)
      nearest.push_back(space.values_at(point));
  }
  return nearest;
}

}  // namespace

std::vector<Scope> baseline_candidates(const Instance& instance) {
  const Job& job = instance.job();
  Scope given = instance.evaluate(job.baseline, "the baseline");
  Scope requested = given;
  for (const auto& [name, values] : instance.space().parameters()) {
    if (job.baseline_is_a_hint && given.contains(name) &&
        !std::ranges::count(values, given[name])) {
      requested.erase(name);
    }
    requested.emplace(name, values.front());
  }
  if (job.baseline_is_a_hint) given.clear();

  const std::vector<Scope> blocks = with_each_block(instance, requested, given);
  std::vector<Scope> candidates = blocks;
  std::erase_if(candidates, [&](const Scope& scope) { return instance.broken_constraint(scope); });
  if (candidates.empty()) candidates = nearest_valid(instance.space(), requested, given);
  // The user's current configuration is tried even if the constraints exclude it.
  if (candidates.empty() && !given.empty()) candidates = blocks;
  if (candidates.empty()) {
    throw NothingValidError("{}: no configuration meets the constraints", job.file.string());
  }
  std::ranges::stable_sort(candidates, {},
                           [&](const Scope& scope) { return oddness(scope, job.launch.axes()); });
  candidates.resize(std::min(candidates.size(), max_candidates));
  return candidates;
}

}  // namespace cutune
