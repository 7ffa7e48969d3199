// Default output tolerances, for jobs that specify none.
#pragma once

#include <vector>

#include "core/problem.h"

namespace cutune {

/// With this many inputs per output, the summation order affects a float's value.
constexpr double long_sum_terms = 1024;

/// The reference's output on an input of small integers.
enum class IntegerInputOutput {
  inexact,    ///< Non-integer or unknown: subject to rounding.
  selection,  ///< One of the inputs, as a minimum or maximum does: no rounding.
  exact_sum,  ///< The exact sum, which every correct launch must reproduce.
};

/// Returns the lower quartile of the magnitudes of the finite, non-zero `outputs`. An output near
/// zero is the difference of larger numbers, and carries their rounding errors.
double compute_lower_quartile_magnitude(std::vector<double> outputs);

/// Whether `outputs` is non-empty and all NaN or infinite, so that a match proves nothing.
bool none_is_finite(const std::vector<double>& outputs);

/// `terms` is the number of inputs per output.
Tolerance default_tolerance(Scalar scalar, double typical, double terms, IntegerInputOutput whole);

/// For the exact sum itself: a few ULPs, in case the sum was an integer by chance.
constexpr Tolerance exact_sum_tolerance{.relative = 0x1p-21};

IntegerInputOutput classify_integer_input_output(const std::vector<double>& outputs);

}  // namespace cutune
