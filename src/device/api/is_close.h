// Approximate equality of numbers. Also compiled for the GPU.
#pragma once

namespace cutune {

/// NaN matches only NaN, and an infinity only itself.
constexpr bool is_close(double actual, double expected, double relative, double absolute) {
  if (actual == expected) return true;
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  if (expected != expected) return actual != actual;
  const double difference = actual > expected ? actual - expected : expected - actual;
  const double size = expected < 0 ? -expected : expected;
  constexpr double max_finite = 1.7976931348623157e308;
  return difference <= max_finite && difference <= absolute + relative * size;
}

/// An integer of typical magnitude, reinterpreted as a float, is tiny or, if negative, NaN.
constexpr bool could_be_an_integer(double number) {
  return number != 0 && !(number > 0x1p-64 || number < 0);
}

}  // namespace cutune
