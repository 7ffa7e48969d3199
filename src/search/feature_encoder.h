// Encodes configurations as features that tend to affect GPU time, without using parameter names.
#pragma once

#include <vector>

#include "search/gaussian_process.h"
#include "search/strategy.h"

namespace cutune {

class FeatureEncoder {
 public:
  /// `sample` holds valid points, and determines the spread of the features and the size product.
  FeatureEncoder(const std::vector<Parameter>& parameters, FeatureFunction features,
                 const std::vector<Point>& sample);

  FeatureVector encode_features(const Point& point) const;

  /// The prior over the encoded features.
  const Covariance& prior() const { return prior_; }

 private:
  /// A number for each value of one parameter.
  struct ParameterEncoding {
    std::size_t parameter;
    std::vector<float> by_value;

    float at(const Point& point) const { return by_value[point[parameter]]; }
  };

  struct FeatureRange {
    std::size_t feature;
    double low;
    double high;
  };

  static float sum_at(const std::vector<ParameterEncoding>& encodings, const Point& point);
  void add_parameter(std::size_t parameter, const std::vector<Value>& values);
  void measure_features(const std::vector<Point>& sample);
  void measure_size_product(const std::vector<Point>& sample);

  std::vector<ParameterEncoding> coordinates_;
  std::vector<ParameterEncoding> magnitudes_;
  std::vector<ParameterEncoding> power_of_two_features_;
  /// Their sum is the log size product. A block's work and resources scale with the product of the
  /// sizes, so it is the product that can be too small or too large.
  std::vector<ParameterEncoding> logarithms_;
  NormalDistribution log_size_product_{0, 1};
  FeatureFunction features_;
  std::vector<FeatureRange> feature_ranges_;
  Covariance prior_;
};

}  // namespace cutune
