#include "search/candidate_pool.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cutune {
namespace {

constexpr float no_improvement = -HUGE_VALF;

float compute_expected_improvement(NormalDistribution belief, float target) {
  using std::numbers::inv_sqrtpi_v, std::numbers::sqrt2_v;
  const float z = (belief.mean - target) / belief.deviation;
  // Below this z, rounding error dominates the formula, and z itself preserves the order.
  constexpr float hopeless = -4;
  if (z < hopeless) return z;
  const float chance = std::erfc(-z / sqrt2_v<float>) / 2;
  const float density = std::exp(-z * z / 2) * inv_sqrtpi_v<float> / sqrt2_v<float>;
  return belief.deviation * (z * chance + density);
}

}  // namespace

std::vector<Point> CandidatePool::admit(std::vector<Point> points, const std::set<Point>& taken) {
  std::vector<Point> added;
  for (Point& point : points) {
    if (taken.contains(point) || !admitted_.insert(point).second) continue;
    candidates_.push_back({point});
    added.push_back(std::move(point));
  }
  return added;
}

std::optional<Point> CandidatePool::pick(const std::vector<NormalDistribution>& predictions,
                                         float target, const std::set<Point>& taken) {
  for (std::size_t k = 0; k < candidates_.size(); ++k) {
    if (!candidates_[k].is_taken)
      candidates_[k].expected_improvement = compute_expected_improvement(predictions[k], target);
  }
  while (true) {
    const auto best = std::ranges::max_element(candidates_, {}, &Candidate::expected_improvement);
    if (best == candidates_.end() || best->is_taken) return std::nullopt;
    best->is_taken = true;
    best->expected_improvement = no_improvement;
    if (!taken.contains(best->point)) return best->point;
  }
}

std::vector<Point> CandidatePool::get_top_candidates(std::size_t count) const {
  std::vector<const Candidate*> open;
  for (const Candidate& candidate : candidates_) {
    if (!candidate.is_taken) open.push_back(&candidate);
  }
  std::ranges::stable_sort(open, std::greater(), &Candidate::expected_improvement);
  std::vector<Point> points(std::min(count, open.size()));
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = open[k]->point;
  return points;
}

}  // namespace cutune
