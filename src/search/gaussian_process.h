// Gaussian process regression over plain numbers.
#pragma once

#include <memory>
#include <optional>
#include <vector>

namespace cutune {

/// A point as input to the regression.
struct FeatureVector {
  /// Two points are similar if their coordinates are close. A difference is capped at 1, so a
  /// coordinate is either a quantity within [0, 1] or a category index.
  std::vector<float> coordinates;
  /// The score is expected to be linear in each trend.
  std::vector<float> trends;
};

/// A normal distribution.
struct NormalDistribution {
  float mean;
  float deviation;
};

/// How scores vary among points.
struct Covariance {
  std::vector<NormalDistribution> slopes;  ///< Of each trend.
  std::vector<float> default_weights;      ///< Of each coordinate, before any data.
  /// The log ratio of each weight to its default, then likewise for the signal and the noise. Empty
  /// until fitted.
  std::vector<float> adjustments;

  /// The prior mean of the score at `point`.
  float expectation(const FeatureVector& point) const;

  /// Moves `adjustments` towards their most probable values, given `scores`.
  void fit(const std::vector<FeatureVector>& sites, const std::vector<float>& scores);
};

/// The posterior over the scores of candidates, given evaluated or pending training points. Adding
/// a training point takes O(training points * candidates) time.
class GaussianProcess {
 public:
  GaussianProcess(const Covariance& covariance, const std::vector<FeatureVector>& sites);
  GaussianProcess(GaussianProcess&&) noexcept;
  GaussianProcess& operator=(GaussianProcess&&) noexcept;
  ~GaussianProcess();

  void add_site(const FeatureVector& site);
  void add_candidates(const std::vector<FeatureVector>& points);

  /// One for each candidate. A pending training point reduces nearby variance and changes no mean.
  std::vector<NormalDistribution> predict(const std::vector<std::optional<float>>& scores) const;

  /// `points` need not be candidates. Every training point must have a score.
  std::vector<float> means_at(const std::vector<FeatureVector>& points,
                              const std::vector<float>& scores) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cutune
