#include "core/number.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/evaluation_error.h"

namespace cutune::language {

Value to_value(Number number) {
  using enum Number::Kind;
  switch (number.kind) {
    case boolean:
      return {number.truthy()};
    case integer:
      return {number.get_integer()};
    case real:
      return {number.real()};
    case overflow:
      throw EvaluationError{
          "The result does not fit in a 64-bit integer. Reduce it with % sooner, or use floats."};
    case float_overflow:
      throw EvaluationError{"The result is too large for a float."};
    case zero_division:
      throw EvaluationError{"Division by zero."};
    case negative_count:
      throw EvaluationError{"The count must not be negative."};
    case outside_domain:
      throw EvaluationError{"This is not defined for the value given (math domain error)."};
    case needs_integers:
      throw EvaluationError{
          "This needs an int, not a float. Divide with //, or convert with int()."};
    case not_a_number:
      break;
  }
  throw EvaluationError{"This needs a number, not a string or a list."};
}

namespace arithmetic {

Number integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  while (exponent != 0) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) {
      return Number::failure(overflow);
    }
    exponent /= 2;
    if (exponent != 0 && __builtin_mul_overflow(base, base, &base))
      return Number::failure(overflow);
  }
  return Number::of_int(result);
}

Number float_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) {
    return Number::of_float(result);
  }
  if (base == 0) return Number::failure(zero_division);
  return Number::failure(std::isnan(result) ? outside_domain : float_overflow);
}

Number float_division(Op op, double a, double b) {
  if (b == 0) return Number::failure(zero_division);
  if (op == Op::ceil_divide) {
    return Number::of_float(0 - float_division(Op::floor_divide, -a, b).real());
  }
  // Exact either way, but the double version takes microseconds when a / b is huge.
  const auto rest = static_cast<double>(std::fmod(static_cast<long double>(a), b));
  const bool rounded_up = rest != 0 && (rest < 0) != (b < 0);
  if (op == Op::modulo) return Number::of_float(rounded_up ? rest + b : std::copysign(rest, b));
  // floor(a / b) would be wrong where a / b rounds up to an integer, as 1 / 0.1 does.
  const double nearly_whole = (a - rest) / b - (rounded_up ? 1 : 0);
  if (nearly_whole == 0) return Number::of_float(std::copysign(0.0, a / b));
  const double below = std::floor(nearly_whole);
  return Number::of_float(nearly_whole - below > 0.5 ? below + 1 : below);
}

Number shift(Op op, std::int64_t whole, std::int64_t count) {
  if (count < 0) return Number::failure(negative_count);
  const std::int64_t bounded = std::min<std::int64_t>(count, 63);
  if (op == Op::shift_right) return Number::of_int(whole >> bounded);
  const std::int64_t shifted = whole << bounded;
  const bool fits = whole == 0 || (count == bounded && shifted >> bounded == whole);
  return fits ? Number::of_int(shifted) : Number::failure(overflow);
}

Number round_to_digits(Number number, Number digits) {
  if (!digits.integral()) return Number::failure(needs_integers);
  if (digits.get_integer() < 0) return Number::failure(negative_count);
  if (number.integral()) return Number::of_int(number.get_integer());
  constexpr std::int64_t max_double_decimals = 324;
  if (digits.get_integer() > max_double_decimals) return number;
  // Formatting as text rounds the exact value, which scaling by a power of ten does not.
  const std::string text = fmt::format("{:.{}f}", number.real(), digits.get_integer());
  double rounded = 0;
  std::from_chars(text.data(), text.data() + text.size(), rounded);
  return Number::of_float(rounded);
}

}  // namespace arithmetic
}  // namespace cutune::language
