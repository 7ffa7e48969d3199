#include "core/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace cutune {
namespace {

// Student's t at 97.5% for 2, 3, 4 and 5 samples.
constexpr std::array<double, 4> student_t{12.706, 4.303, 3.182, 2.776};

/// How many samples can be trimmed from each end while the rest still contain the true median with
/// 95% probability. The number of samples below the median is binomial.
std::size_t outside_interval(std::size_t count) {
  const auto n = static_cast<double>(count);
  double tail = 0;
  for (std::size_t below = 0;; ++below) {
    const auto k = static_cast<double>(below);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                     n * std::log(2.0));
    if (tail > 0.025) return below - 1;
  }
}

double student_factor(const std::vector<double>& samples, double median) {
  const auto n = static_cast<double>(samples.size());
  double squares = 0;
  for (const double sample : samples) squares += std::pow(std::log(sample / median), 2);
  return std::exp(student_t.at(samples.size() - 2) * std::sqrt(squares / (n - 1) / n));
}

}  // namespace

Estimate compute_median(std::vector<double> samples) {
  std::ranges::sort(samples);
  const std::size_t count = samples.size();
  const double median = (samples.at((count - 1) / 2) + samples[count / 2]) / 2;
  if (count < student_t.size() + 2) {
    const double factor = student_factor(samples, median);
    return {median, median / factor, median * factor};
  }
  const std::size_t cut = outside_interval(count);
  return {median, samples[cut], samples[count - 1 - cut]};
}

Estimate compute_ratio(const Estimate& numerator, const Estimate& denominator) {
  const double ratio = numerator.value / denominator.value;
  const double down = std::hypot(std::log(numerator.value / numerator.low),
                                 std::log(denominator.high / denominator.value));
  const double up = std::hypot(std::log(numerator.high / numerator.value),
                               std::log(denominator.value / denominator.low));
  return {ratio, ratio * std::exp(-down), ratio * std::exp(up)};
}

}  // namespace cutune
