// The kinds of generated input. Also compiled for the GPU.
#pragma once

namespace cutune::device {

enum class InputPattern {
  original,
  /// Floats of either sign with any exponent of a wide range, and zeros; uniform integers.
  mixed_magnitudes,
  /// Uniform floats up to about 10^5; integers of any bit length.
  large_magnitudes,
  /// A few large floats, so that they tie and pass thresholds; the highest integer.
  large_positive,
  /// The same below zero, so that a maximum is less than what an idle thread adds; the lowest
  /// integer.
  large_negative,
  /// The original input, most of it replaced by the constants that the kernel compares its data to.
  compared_constants,
  /// A background with single values that dominate a maximum, a minimum or a sum.
  outliers,
};

/// On a constant background, outliers show in results that random data saturates, such as a product
/// or a test of whether all elements are equal.
enum class Background { original, zeros, ones };

}  // namespace cutune::device
