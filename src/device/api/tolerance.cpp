#include "device/api/tolerance.h"

#include <algorithm>
#include <cmath>

namespace cutune {
namespace {

/// Narrow types round once, from a float, so two ULPs are enough. Floats and doubles round at each
/// step of a computation.
double relative_tolerance(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-9;
  if (scalar == Scalar::bf16) return 0x1p-6;
  return scalar == Scalar::f32 ? 0x1p-15 : 0x1p-40;
}

/// Summing n terms sequentially loses about sqrt(n) ULPs.
double summing_tolerance(Scalar scalar, double terms, IntegerInputOutput whole) {
  if (scalar == Scalar::f64) return 64 * 0x1p-52 * std::sqrt(terms);
  if (scalar != Scalar::f32 || whole == IntegerInputOutput::selection) return 0;
  // The exact sum detects an omitted term, so this check can allow for the worst order.
  const double margin = whole == IntegerInputOutput::exact_sum ? 8 : 0.5;
  return margin * 0x1p-23 * std::sqrt(terms);
}

}  // namespace

double compute_lower_quartile_magnitude(std::vector<double> outputs) {
  std::erase_if(outputs, [](double output) { return output == 0 || !std::isfinite(output); });
  if (outputs.empty()) return 0;
  for (double& output : outputs) output = std::abs(output);
  std::ranges::sort(outputs);
  return outputs[outputs.size() / 4];
}

bool none_is_finite(const std::vector<double>& outputs) {
  return !outputs.empty() &&
         std::ranges::none_of(outputs, [](double output) { return std::isfinite(output); });
}

Tolerance default_tolerance(Scalar scalar, double typical, double terms, IntegerInputOutput whole) {
  if (!is_floating(scalar)) return {};
  const double relative =
      std::max(relative_tolerance(scalar), summing_tolerance(scalar, terms, whole));
  // Three lower quartiles are about one standard deviation of a normal distribution.
  return {.relative = relative, .absolute = 3 * relative * typical};
}

IntegerInputOutput classify_integer_input_output(const std::vector<double>& outputs) {
  double largest = 0;
  for (const double output : outputs) {
    if (output != std::trunc(output) || std::abs(output) > 0x1p24)
      return IntegerInputOutput::inexact;
    largest = std::max(largest, std::abs(output));
  }
  if (largest == 0) return IntegerInputOutput::inexact;
  return largest == 1 ? IntegerInputOutput::selection : IntegerInputOutput::exact_sum;
}

}  // namespace cutune
