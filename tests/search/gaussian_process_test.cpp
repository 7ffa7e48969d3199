#include "search/gaussian_process.h"

#include <gtest/gtest.h>

#include <cmath>

#include "space/solver/draw.h"

namespace cutune::test {
namespace {

const Covariance plain{.slopes = {{0, 1}}, .default_weights = {1, 1}};

FeatureVector at(float x, float y) { return {{x, y}, {1}}; }

const std::vector<FeatureVector> sites = {at(0, 0), at(0.5, 1), at(1, 0.25)};
const std::vector<FeatureVector> candidates = {at(0, 0), at(0.5, 0.9), at(1, 1)};

std::vector<NormalDistribution> beliefs_given(const std::vector<FeatureVector>& known,
                                              const std::vector<std::optional<float>>& scores) {
  GaussianProcess process(plain, known);
  process.add_candidates(candidates);
  return process.predict(scores);
}

TEST(GaussianProcess, ReturnsAboutTheScoreOfASiteWithLittleDoubt) {
  const std::vector<NormalDistribution> predictions = beliefs_given(sites, {2, -1, 0});
  EXPECT_NEAR(predictions[0].mean, 2, 0.1);
  EXPECT_LT(predictions[0].deviation, predictions[2].deviation / 4);
}

TEST(GaussianProcess, BelievesTheSameWhetherSitesComeTogetherOrOneByOne) {
  GaussianProcess process(plain, {});
  process.add_candidates({candidates[0]});
  for (const FeatureVector& site : sites) process.add_site(site);
  process.add_candidates({candidates[1], candidates[2]});
  const std::vector<NormalDistribution> gradual = process.predict({2, -1, 0});
  const std::vector<float> means = process.means_at(candidates, {2, -1, 0});
  for (std::size_t k = 0; const NormalDistribution belief : beliefs_given(sites, {2, -1, 0})) {
    EXPECT_NEAR(gradual[k].mean, belief.mean, 1e-4);
    EXPECT_NEAR(gradual[k].deviation, belief.deviation, 1e-4);
    EXPECT_NEAR(means[k++], belief.mean, 1e-4);
  }
}

TEST(GaussianProcess, LetsAPendingSiteLessenDoubtAndMoveNoMean) {
  const std::vector<NormalDistribution> with = beliefs_given(sites, {2, std::nullopt, 0});
  const std::vector<NormalDistribution> without = beliefs_given({sites[0], sites[2]}, {2, 0});
  for (std::size_t k = 0; k < candidates.size(); ++k)
    EXPECT_NEAR(with[k].mean, without[k].mean, 1e-4);
  EXPECT_LT(with[1].deviation, without[1].deviation * 0.75);
}

TEST(Covariance, LearnsWhichCoordinateMatters) {
  std::mt19937_64 random(0);
  const auto share = [&] { return static_cast<float>(draw_below(100, random)) / 100; };
  std::vector<FeatureVector> points;
  std::vector<float> scores;
  while (points.size() < 40) {
    const float x = share();
    points.push_back(at(x, share()));
    scores.push_back(2 * std::sin(15 * x));
  }
  Covariance covariance = plain;
  covariance.fit(points, scores);
  EXPECT_GT(covariance.adjustments[0], covariance.adjustments[1] + 2);
}

}  // namespace
}  // namespace cutune::test
