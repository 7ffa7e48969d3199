#include "search/feature_encoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cutune {
namespace {

constexpr double warp_size = 32;

// The relative weights of coordinates, before fitting.
constexpr float major_weight = 1;
constexpr float minor_weight = 0.4F;
/// Two points that differ in every coordinate still correlate by exp(-total_weight).
constexpr float total_weight = 1.5F;

constexpr NormalDistribution level{0, 1};
/// Powers of two tend to be fast.
constexpr NormalDistribution roundness_slope{0.6F, 0.3F};
constexpr NormalDistribution magnitude_slope{0, 0.4F};
constexpr NormalDistribution bulk_slope{0, 0.3F};
constexpr NormalDistribution bulk_curvature{0, 0.15F};
constexpr NormalDistribution merit_slope{0.4F, 0.3F};
constexpr NormalDistribution influence_slope{0, 0.4F};

/// Empty unless every value is a number that is finite as a float.
std::vector<double> extract_numbers(const std::vector<Value>& values) {
  std::vector<double> numbers;
  for (const Value& value : values) {
    const std::optional<double> number = to_real(value);
    if (!number || !std::isfinite(static_cast<float>(*number))) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// Zero is treated as a power of two, as it usually means "off" or "automatic".
bool is_round(double number) {
  int exponent = 0;
  return number == 0 || std::frexp(number, &exponent) == 0.5;
}

std::vector<float> mapped(const auto& numbers, auto function) {
  std::vector<float> results;
  results.reserve(numbers.size());
  for (const auto number : numbers) results.push_back(static_cast<float>(function(number)));
  return results;
}

bool varies(const std::vector<float>& numbers) {
  return std::ranges::adjacent_find(numbers, std::not_equal_to()) != numbers.end();
}

std::vector<float> from_zero_to_one(const std::vector<float>& numbers) {
  const auto range = std::ranges::minmax(numbers);
  const double span = static_cast<double>(range.max) - range.min;
  return mapped(numbers, [&](double number) { return span > 0 ? (number - range.min) / span : 0; });
}

float compute_mean(const std::vector<float>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0F) / static_cast<float>(numbers.size());
}

}  // namespace

FeatureEncoder::FeatureEncoder(const std::vector<Parameter>& parameters, FeatureFunction features,
                               const std::vector<Point>& sample)
    : features_(std::move(features)) {
  for (std::size_t k = 0; k < parameters.size(); ++k) add_parameter(k, parameters[k].values);
  if (features_) measure_features(sample);
  measure_size_product(sample);

  std::vector<float>& weights = prior_.default_weights;
  weights.resize(coordinates_.size() + feature_ranges_.size(), minor_weight);
  const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
  for (float& weight : weights) weight *= total_weight / sum;
  prior_.slopes = {level, roundness_slope, bulk_slope, bulk_curvature};
  prior_.slopes.resize(prior_.slopes.size() + magnitudes_.size(), magnitude_slope);
  if (!features_) return;
  const Features any = features_(Point(parameters.size()));
  prior_.slopes.insert(prior_.slopes.end(), any.monotonic_features.size(), merit_slope);
  prior_.slopes.insert(prior_.slopes.end(), any.linear_features.size(), influence_slope);
}

void FeatureEncoder::add_parameter(std::size_t parameter, const std::vector<Value>& values) {
  const auto add_coordinate = [&](const std::vector<float>& by_value, float weight) {
    if (!varies(by_value)) return;
    coordinates_.push_back({parameter, by_value});
    prior_.default_weights.push_back(weight);
  };
  std::vector<float> categories(values.size());
  std::iota(categories.begin(), categories.end(), 0.0F);
  const std::vector<double> numbers = extract_numbers(values);
  if (numbers.size() <= 2) {
    add_coordinate(categories, major_weight);
    return;
  }

  const double least = std::ranges::min(numbers);
  const std::vector<float> logarithms = mapped(numbers, [&](double number) {
    return least > 0 ? std::log(number) : std::log1p(number - least);
  });
  const std::vector<float> magnitudes = from_zero_to_one(logarithms);
  const std::vector<float> round = mapped(numbers, is_round);
  add_coordinate(magnitudes, major_weight);
  add_coordinate(from_zero_to_one(mapped(numbers, std::identity())), minor_weight);
  add_coordinate(categories, minor_weight);
  add_coordinate(round, minor_weight);
  add_coordinate(mapped(numbers, [](double number) { return std::fmod(number, warp_size) == 0; }),
                 minor_weight);

  magnitudes_.push_back({parameter, mapped(magnitudes, [](float share) { return 2 * share - 1; })});
  if (least > 0) logarithms_.push_back({parameter, logarithms});
  // Being a power of two is more informative when few values are.
  const float share = compute_mean(round);
  power_of_two_features_.push_back(
      {parameter, mapped(round, [&](float flag) { return (flag - share) * 2 * (1 - share); })});
}

void FeatureEncoder::measure_features(const std::vector<Point>& sample) {
  for (const Point& point : sample) {
    const std::vector<double> features = features_(point).distance_features;
    for (std::size_t k = 0; k < features.size(); ++k) {
      if (k == feature_ranges_.size()) feature_ranges_.push_back({k, HUGE_VAL, -HUGE_VAL});
      if (!std::isfinite(features[k])) continue;
      feature_ranges_[k].low = std::min(feature_ranges_[k].low, features[k]);
      feature_ranges_[k].high = std::max(feature_ranges_[k].high, features[k]);
    }
  }
  std::erase_if(feature_ranges_, [](const FeatureRange& range) { return range.low >= range.high; });
}

void FeatureEncoder::measure_size_product(const std::vector<Point>& sample) {
  if (sample.empty()) return;
  std::vector<float> bulks;
  bulks.reserve(sample.size());
  for (const Point& point : sample) bulks.push_back(sum_at(logarithms_, point));
  log_size_product_.mean = compute_mean(bulks);
  const float variance = compute_mean(
      mapped(bulks, [&](float bulk) { return std::pow(bulk - log_size_product_.mean, 2); }));
  // Constraints may fix the product, and then the variance is only rounding error.
  constexpr float min_deviation = 0.1F;
  log_size_product_.deviation = std::max(std::sqrt(variance), min_deviation);
}

float FeatureEncoder::sum_at(const std::vector<ParameterEncoding>& encodings, const Point& point) {
  float sum = 0;
  for (const ParameterEncoding& encoding : encodings) sum += encoding.at(point);
  return sum;
}

FeatureVector FeatureEncoder::encode_features(const Point& point) const {
  FeatureVector feature_vectors;
  feature_vectors.coordinates.reserve(prior_.default_weights.size());
  for (const ParameterEncoding& encoding : coordinates_)
    feature_vectors.coordinates.push_back(encoding.at(point));
  const auto [distance_features, monotonic_features, linear_features] =
      features_ ? features_(point) : Features();
  for (const auto& [feature, low, high] : feature_ranges_) {
    const double share = std::isnan(distance_features[feature])
                             ? 0
                             : (distance_features[feature] - low) / (high - low);
    feature_vectors.coordinates.push_back(static_cast<float>(std::clamp(share, 0.0, 1.0)));
  }
  // An outlier would otherwise attract the search by its high variance alone.
  constexpr float max_deviations = 3;
  const float bulk = std::clamp(
      (sum_at(logarithms_, point) - log_size_product_.mean) / log_size_product_.deviation,
      -max_deviations, max_deviations);
  feature_vectors.trends.reserve(prior_.slopes.size());
  feature_vectors.trends = {1, sum_at(power_of_two_features_, point), bulk, bulk * bulk - 1};
  for (const ParameterEncoding& encoding : magnitudes_)
    feature_vectors.trends.push_back(encoding.at(point));
  feature_vectors.trends.insert(feature_vectors.trends.end(), monotonic_features.begin(),
                                monotonic_features.end());
  feature_vectors.trends.insert(feature_vectors.trends.end(), linear_features.begin(),
                                linear_features.end());
  return feature_vectors;
}

}  // namespace cutune
