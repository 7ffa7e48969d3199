#pragma once

#include <cstddef>
#include <vector>

namespace cutune {

/// A value and its 95% confidence interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The median of two or more positive samples. From six samples on, the interval is a pair of order
/// statistics, which assumes no distribution. Fewer samples cannot reach 95% that way, so they use
/// Student's t-interval of their logarithms.
Estimate compute_median(std::vector<double> samples);

/// `numerator / denominator` for independent estimates.
Estimate compute_ratio(const Estimate& numerator, const Estimate& denominator);

}  // namespace cutune
