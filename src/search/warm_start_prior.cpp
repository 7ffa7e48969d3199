#include "search/warm_start_prior.h"

#include <algorithm>
#include <numeric>

#include "search/history.h"

namespace cutune {
namespace {

constexpr std::size_t max_ranked_point_count = 256;

class Matcher {
 public:
  explicit Matcher(const std::vector<Parameter>& parameters)
      : parameters_(parameters), indices_(parameters.size()) {
    for (std::size_t k = 0; k < parameters.size(); ++k) {
      for (std::uint32_t index = 0; const Value& value : parameters[k].values)
        indices_[k].emplace(value, index++);
    }
  }

  std::optional<Point> find_point(const Scope& scope) const {
    Point point(parameters_.size());
    bool shares_a_parameter = false;
    for (std::size_t k = 0; k < point.size(); ++k) {
      const auto named = scope.find(parameters_[k].name);
      if (named == scope.end() || parameters_[k].values.size() == 1) continue;
      const auto index = indices_[k].find(named->second);
      if (index == indices_[k].end()) return std::nullopt;
      point[k] = index->second;
      shares_a_parameter = true;
    }
    return shares_a_parameter ? std::optional(point) : std::nullopt;
  }

 private:
  const std::vector<Parameter>& parameters_;
  std::vector<std::map<Value, std::uint32_t, ValueOrder>> indices_;
};

/// Several results match one point if they differ in a parameter that does not vary in `domain`.
/// The fastest is used.
History matched(const WarmStart& results, const Domain& domain) {
  History history;
  if (results.empty()) return history;
  const Matcher matcher(domain.parameters());
  std::map<Point, std::optional<double>> fastest;
  for (const auto& [scope, time] : results) {
    const std::optional<Point> point = matcher.find_point(scope);
    if (!point || !domain.contains(*point)) continue;
    std::optional<double>& known = fastest[*point];
    if (time && (!known || *time < *known)) known = time;
  }
  for (const auto& [point, time] : fastest) history.record(point, time);
  return history;
}

}  // namespace

WarmStartPrior::WarmStartPrior(const WarmStart& results, const Domain& domain,
                               const FeatureEncoder& encoder, std::mt19937_64& random) {
  const History history = matched(results, domain);
  const std::vector<History::Entry>& entries = history.entries();
  std::vector<std::size_t> all(entries.size());
  std::iota(all.begin(), all.end(), 0);
  for (const std::size_t number : history.fastest(all, max_ranked_point_count))
    ranked_points_.push_back(entries[number].point);
  if (ranked_points_.empty()) return;

  const std::vector<std::optional<float>> scores = history.scores(all);
  for (const std::size_t number : all) scores_[entries[number].point] = scores[number].value_or(0);
  std::vector<FeatureVector> sites;
  for (const std::size_t number : history.select_training_subset(random)) {
    sites.push_back(encoder.encode_features(entries[number].point));
    site_scores_.push_back(scores_[entries[number].point]);
  }
  Covariance covariance = encoder.prior();
  covariance.fit(sites, site_scores_);
  process_.emplace(covariance, sites);
}

std::vector<float> WarmStartPrior::scores_at(
    const std::vector<Point>& points, const std::vector<FeatureVector>& feature_vectors) const {
  if (!process_) return {};
  std::vector<float> scores = process_->means_at(feature_vectors, site_scores_);
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (const auto known = scores_.find(points[k]); known != scores_.end())
      scores[k] = known->second;
  }
  return scores;
}

}  // namespace cutune
