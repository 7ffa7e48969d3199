// A prior over the points of this space, from results at another size or on another GPU.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "search/domain.h"
#include "search/feature_encoder.h"

namespace cutune {

class WarmStartPrior {
 public:
  /// `results` are matched by the names of the parameters that vary in `domain`. A result with a
  /// value outside `domain` is skipped, and a parameter that a result lacks takes its first value.
  WarmStartPrior(const WarmStart& results, const Domain& domain, const FeatureEncoder& encoder,
                 std::mt19937_64& random);

  /// The best first. Empty if no result with a time matched, and then there are no scores either.
  const std::vector<Point>& get_ranked_points() const { return ranked_points_; }

  /// Each point's earlier score, or an estimate where it has none. `feature_vectors` are those of
  /// `points`.
  std::vector<float> scores_at(const std::vector<Point>& points,
                               const std::vector<FeatureVector>& feature_vectors) const;

 private:
  std::vector<Point> ranked_points_;
  std::map<Point, float> scores_;
  std::optional<GaussianProcess> process_;
  std::vector<float> site_scores_;
};

}  // namespace cutune
