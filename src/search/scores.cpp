#include "search/scores.h"

#include <algorithm>
#include <cmath>

namespace cutune {
namespace {

/// Failures rank low, but not lowest: the best points are often adjacent to a limit.
constexpr double failure_quantile = 0.75;

/// Tukey's approximation to the normal distribution's quantile.
double normal_quantile(double share) {
  constexpr double scale = 4.91;
  constexpr double power = 0.14;
  return scale * (std::pow(share, power) - std::pow(1 - share, power));
}

}  // namespace

std::vector<float> compute_scores(const std::vector<std::optional<double>>& times) {
  std::vector<double> sorted;
  for (const auto& time : times) {
    if (time) sorted.push_back(*time);
  }
  std::ranges::sort(sorted);
  const auto compute_faster_fraction = [&](double time) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), time);
    const auto twice_the_rank = (first - sorted.begin()) + (last - sorted.begin());
    return static_cast<double>(twice_the_rank) / static_cast<double>(2 * sorted.size());
  };
  std::vector<float> scores;
  scores.reserve(times.size());
  for (const auto& time : times) {
    const double share = time ? compute_faster_fraction(*time) : failure_quantile;
    scores.push_back(static_cast<float>(-normal_quantile(share)));
  }
  return scores;
}

}  // namespace cutune
