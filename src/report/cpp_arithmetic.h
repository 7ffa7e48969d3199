// The constexpr C++17 that translated expressions call. It mirrors space/number.h.
#pragma once

#include <string_view>

namespace cutune {

/// The source has no #include, and belongs inside a namespace.
inline constexpr std::string_view cpp_arithmetic_source = R"(
// A number with Python's semantics. An overflow or a division by zero gives an error value, which
// propagates and is not true.
struct Value {
  enum class Kind { error, integer, real } kind;
  long long whole;
  double number;  // Also set for an integer.
};

inline constexpr long long max_integer = 9223372036854775807LL;
inline constexpr long long min_integer = -max_integer - 1;

constexpr Value integer(long long a) { return {Value::Kind::integer, a, static_cast<double>(a)}; }

// The bounds keep every product and quotient finite, as constant evaluation requires.
constexpr Value real(double a) {
  const double magnitude = a < 0 ? -a : a;
  const bool is_valid = magnitude <= 1e150 && (magnitude >= 1e-150 || magnitude <= 0);
  return is_valid ? Value{Value::Kind::real, 0, a} : Value{};
}

constexpr bool is_error(Value a) { return a.kind == Value::Kind::error; }
constexpr bool is_integer(Value a) { return a.kind == Value::Kind::integer; }
constexpr bool any_error(Value a, Value b) { return is_error(a) || is_error(b); }
constexpr bool both_integers(Value a, Value b) { return is_integer(a) && is_integer(b); }
constexpr bool is_true(Value a) { return a.number < 0 || a.number > 0; }

constexpr Value to_bool(Value a) { return is_error(a) ? a : integer(is_true(a)); }
constexpr Value to_float(Value a) { return is_error(a) ? a : real(a.number); }
constexpr Value logical_not(Value a) { return is_error(a) ? a : integer(!is_true(a)); }
constexpr Value logical_and(Value a, Value b) { return is_true(a) ? b : a; }
constexpr Value logical_or(Value a, Value b) { return is_error(a) || is_true(a) ? a : b; }
constexpr Value choose(Value a, Value b, Value c) { return is_error(a) ? a : is_true(a) ? b : c; }

constexpr long double widen(Value a) {
  return is_integer(a) ? static_cast<long double>(a.whole) : static_cast<long double>(a.number);
}

constexpr Value less(Value a, Value b) {
  if (any_error(a, b)) return {};
  return integer(both_integers(a, b) ? a.whole < b.whole : widen(a) < widen(b));
}

constexpr Value greater(Value a, Value b) { return less(b, a); }
constexpr Value less_equal(Value a, Value b) { return logical_not(less(b, a)); }
constexpr Value greater_equal(Value a, Value b) { return logical_not(less(a, b)); }
constexpr Value not_equal(Value a, Value b) { return logical_or(less(a, b), less(b, a)); }
constexpr Value equal(Value a, Value b) { return logical_not(not_equal(a, b)); }
constexpr Value minimum(Value a, Value b) { return choose(less(b, a), b, a); }
constexpr Value maximum(Value a, Value b) { return choose(less(a, b), b, a); }

template <decltype(sizeof 0) ItemCount>
constexpr Value is_in(Value a, const Value (&items)[ItemCount]) {
  bool is_found = false;
  for (const Value& item : items) {
    if (any_error(a, item)) return {};
    is_found = is_found || is_true(equal(a, item));
  }
  return integer(is_found);
}

constexpr Value add(Value a, Value b) {
  if (!both_integers(a, b)) return any_error(a, b) ? Value{} : real(a.number + b.number);
  if (b.whole > 0 ? a.whole > max_integer - b.whole : a.whole < min_integer - b.whole) return {};
  return integer(a.whole + b.whole);
}

constexpr Value subtract(Value a, Value b) {
  if (!both_integers(a, b)) return any_error(a, b) ? Value{} : real(a.number - b.number);
  if (b.whole < 0 ? a.whole > max_integer + b.whole : a.whole < min_integer + b.whole) return {};
  return integer(a.whole - b.whole);
}

constexpr Value multiply(Value a, Value b) {
  if (!both_integers(a, b)) return any_error(a, b) ? Value{} : real(a.number * b.number);
  const long long x = a.whole, y = b.whole;
  if (x > 0 && (y > 0 ? x > max_integer / y : y < min_integer / x)) return {};
  if (x < 0 && (y > 0 ? x < min_integer / y : y < max_integer / x)) return {};
  return integer(x * y);
}

constexpr Value negate(Value a) { return subtract(integer(0), a); }
constexpr Value absolute(Value a) { return a.number < 0 ? negate(a) : add(a, integer(0)); }

constexpr Value divide(Value a, Value b) {
  if (is_error(a) || !is_true(b)) return {};
  const auto is_wide = [](double x) { return x <= -0x1p53 || x >= 0x1p53; };
  if (both_integers(a, b) && (is_wide(a.number) || is_wide(b.number)))
    return real(static_cast<double>(widen(a) / widen(b)));
  return real(a.number / b.number);
}

constexpr Value round_toward_zero(Value a) {
  if (a.kind != Value::Kind::real) return a;
  if (a.number < -0x1p63 || a.number >= 0x1p63) return {};
  return integer(static_cast<long long>(a.number));
}

constexpr Value round_down(Value a) {
  return subtract(round_toward_zero(a), less(a, round_toward_zero(a)));
}

constexpr Value round_up(Value a) {
  return add(round_toward_zero(a), greater(a, round_toward_zero(a)));
}

constexpr Value round_to_even(Value a) {
  const Value truncated = round_toward_zero(a);
  const double fraction = absolute(subtract(a, truncated)).number;
  const bool rounds_away = fraction > 0.5 || (fraction >= 0.5 && truncated.whole % 2 != 0);
  return rounds_away ? add(truncated, integer(a.number < 0 ? -1 : 1)) : truncated;
}

// An integer if `a` has no fraction, as for a job's variable.
constexpr Value narrow(Value a) {
  return is_true(equal(a, round_toward_zero(a))) ? round_toward_zero(a) : a;
}

// std::fmod, which is not constexpr. Each subtraction is exact.
constexpr double get_remainder(double a, double b) {
  const double unit = b < 0 ? -b : b;
  double rest = a < 0 ? -a : a;
  double step = unit;
  while (step * 2 <= rest) step *= 2;
  for (; step >= unit; step /= 2) rest -= rest >= step ? step : 0;
  return a < 0 ? -rest : rest;
}

constexpr Value modulo(Value a, Value b) {
  if (is_error(a) || !is_true(b)) return {};
  const Value rest = both_integers(a, b) ? integer(b.whole == -1 ? 0 : a.whole % b.whole)
                                         : real(get_remainder(a.number, b.number));
  return is_true(rest) && (rest.number < 0) != (b.number < 0) ? add(rest, b) : rest;
}

constexpr Value floor_divide(Value a, Value b) {
  if (is_error(a) || !is_true(b)) return {};
  if (both_integers(a, b)) {
    if (b.whole == -1) return negate(a);
    return integer(a.whole / b.whole - (a.whole % b.whole != 0 && (a.whole < 0) != (b.whole < 0)));
  }
  const double rest = get_remainder(a.number, b.number);
  const bool signs_differ = b.number < 0 ? rest > 0 : rest < 0;
  const Value quotient = real((a.number - rest) / b.number - (signs_differ ? 1 : 0));
  if (absolute(quotient).number >= 0x1p52) return quotient;
  const Value below = to_float(round_down(quotient));
  return quotient.number - below.number > 0.5 ? add(below, integer(1)) : below;
}

constexpr Value ceil_divide(Value a, Value b) {
  if (both_integers(a, b)) return add(floor_divide(a, b), to_bool(modulo(a, b)));
  return negate(floor_divide(negate(to_float(a)), b));
}

// A result that would be a float is an error: std::pow is not constexpr.
constexpr Value power(Value a, Value b) {
  if (!both_integers(a, b) || b.whole < 0) return {};
  Value result = integer(1);
  for (long long exponent = b.whole; exponent != 0; exponent /= 2, a = multiply(a, a)) {
    if (exponent % 2 == 1) result = multiply(result, a);
  }
  return result;
}

constexpr Value shift_left(Value a, Value b) {
  if (!both_integers(a, b) || b.whole < 0) return {};
  for (long long count = b.whole; count > 0 && is_true(a); --count) a = add(a, a);
  return a;
}

constexpr Value shift_right(Value a, Value b) {
  if (!both_integers(a, b) || b.whole < 0) return {};
  const long long count = b.whole < 63 ? b.whole : 63;
  return integer(a.whole < 0 ? ~(~a.whole >> count) : a.whole >> count);
}

constexpr Value invert(Value a) { return is_integer(a) ? integer(~a.whole) : Value{}; }

constexpr Value bitwise_and(Value a, Value b) {
  return both_integers(a, b) ? integer(a.whole & b.whole) : Value{};
}

constexpr Value bitwise_or(Value a, Value b) {
  return both_integers(a, b) ? integer(a.whole | b.whole) : Value{};
}

constexpr Value bitwise_xor(Value a, Value b) {
  return both_integers(a, b) ? integer(a.whole ^ b.whole) : Value{};
}
)";

}  // namespace cutune
