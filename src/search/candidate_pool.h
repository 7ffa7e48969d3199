// The candidates that a model scores, since scoring the whole space is too expensive.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "search/gaussian_process.h"
#include "space/solver/space.h"

namespace cutune {

class CandidatePool {
 public:
  /// Appends and returns the `points` that are neither in the pool nor in `taken`.
  std::vector<Point> admit(std::vector<Point> points, const std::set<Point>& taken);

  /// Returns the candidate outside `taken` with the highest expected improvement over `target`.
  /// `predictions` are in insertion order.
  std::optional<Point> pick(const std::vector<NormalDistribution>& predictions, float target,
                            const std::set<Point>& taken);

  /// Up to `count` candidates, by descending expected improvement at the last `pick`.
  std::vector<Point> get_top_candidates(std::size_t count) const;

 private:
  struct Candidate {
    Point point;
    float expected_improvement = 0;
    bool is_taken = false;
  };

  std::vector<Candidate> candidates_;
  std::set<Point> admitted_;
};

}  // namespace cutune
