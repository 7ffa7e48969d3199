// The operations on numbers. They are inline, so that a loop over one fixed operation compiles to
// that operation alone.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/op.h"
#include "core/value.h"

namespace cutune::language {

/// A bool, int or float, or an error code. Failing without a throw lets a block of numbers evaluate
/// a branch that only some lanes take.
struct Number {
  enum class Kind : std::uint64_t {
    boolean,
    integer,
    real,
    not_a_number,
    overflow,
    float_overflow,
    zero_division,
    negative_count,
    outside_domain,
    needs_integers,
  };

  Kind kind;
  std::int64_t bits;

  static Number of_bool(bool truth) { return {Kind::boolean, truth}; }
  static Number of_int(std::int64_t whole) { return {Kind::integer, whole}; }
  static Number of_float(double real) { return {Kind::real, std::bit_cast<std::int64_t>(real)}; }
  static Number failure(Kind reason) { return {reason, 0}; }

  bool valid() const { return kind <= Kind::real; }
  bool integral() const { return kind <= Kind::integer; }
  std::int64_t get_integer() const { return bits; }
  double real() const {
    return integral() ? static_cast<double>(bits) : std::bit_cast<double>(bits);
  }
  bool truthy() const { return integral() ? bits != 0 : real() != 0; }
};

inline Number to_number(const Value& value) {
  if (const auto* whole = std::get_if<std::int64_t>(&value.data)) return Number::of_int(*whole);
  if (const auto* truth = std::get_if<bool>(&value.data)) return Number::of_bool(*truth);
  if (const auto* real = std::get_if<double>(&value.data)) return Number::of_float(*real);
  return Number::failure(Number::Kind::not_a_number);
}

/// Throws the corresponding EvaluationError if `number` is invalid.
Value to_value(Number number);

namespace arithmetic {

using enum Number::Kind;

Number integer_power(std::int64_t base, std::int64_t exponent);
Number float_power(double base, double exponent);
Number float_division(Op op, double a, double b);
Number shift(Op op, std::int64_t whole, std::int64_t count);
Number round_to_digits(Number number, Number digits);

/// Python compares and divides ints exactly, which needs more precision than a double has.
inline long double exact(Number number) {
  return number.integral() ? static_cast<long double>(number.get_integer()) : number.real();
}

inline Number round_to_integer(double rounded) {
  if (std::isnan(rounded)) return Number::failure(outside_domain);
  if (rounded < -0x1p63 || rounded >= 0x1p63) return Number::failure(overflow);
  return Number::of_int(static_cast<std::int64_t>(rounded));
}

inline Number within_domain(bool within, double result) {
  return within ? Number::of_float(result) : Number::failure(outside_domain);
}

template <typename T>
[[gnu::always_inline]] inline bool compare(Op op, const T& a, const T& b) {
  switch (op) {
    case Op::less:
      return a < b;
    case Op::less_equal:
      return a <= b;
    case Op::greater:
      return a > b;
    case Op::greater_equal:
      return a >= b;
    case Op::equal:
      return a == b;
    default:
      return a != b;
  }
}

[[gnu::always_inline]] inline Number integer_division(Op op, std::int64_t a, std::int64_t b) {
  if (b == 0) return Number::failure(zero_division);
  if (b == -1 && a == std::numeric_limits<std::int64_t>::min()) {
    return op == Op::modulo ? Number::of_int(0) : Number::failure(overflow);
  }
  // Many processors divide 32-bit numbers several times faster.
  const bool narrow = (a | b) >> 32 == 0;
  const std::int64_t quotient =
      narrow ? static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b) : a / b;
  const std::int64_t rest = a - quotient * b;
  const bool rounded_up = rest != 0 && (rest ^ b) < 0;
  if (op == Op::modulo) return Number::of_int(rounded_up ? rest + b : rest);
  if (op == Op::floor_divide) return Number::of_int(quotient - rounded_up);
  return Number::of_int(quotient + (rest != 0 && !rounded_up));
}

[[gnu::always_inline]] inline Number on_floats(Op op, Number left, Number right) {
  if (is_comparison(op)) return Number::of_bool(compare(op, exact(left), exact(right)));
  const double a = left.real();
  const double b = right.real();
  switch (op) {
    case Op::add:
      return Number::of_float(a + b);
    case Op::subtract:
      return Number::of_float(a - b);
    case Op::multiply:
      return Number::of_float(a * b);
    case Op::divide:
      return b == 0 ? Number::failure(zero_division) : Number::of_float(a / b);
    case Op::floor_divide:
    case Op::ceil_divide:
    case Op::modulo:
      return float_division(op, a, b);
    case Op::power:
      return float_power(a, b);
    case Op::log_to_base:
      return within_domain(!(a <= 0 || b <= 0 || b == 1), std::log(a) / std::log(b));
    case Op::round_to_digits:
      return round_to_digits(left, right);
    case Op::minimum:
      return exact(right) < exact(left) ? right : left;
    case Op::maximum:
      return exact(right) > exact(left) ? right : left;
    case Op::in:
    case Op::not_in:
      return Number::failure(not_a_number);
    case Op::negate:
      return Number::of_float(-a);
    case Op::plus:
    case Op::to_float:
      return Number::of_float(a);
    case Op::logical_not:
      return Number::of_bool(!left.truthy());
    case Op::to_bool:
      return Number::of_bool(left.truthy());
    case Op::abs:
      return Number::of_float(std::fabs(a));
    case Op::truncate:
      return round_to_integer(a);
    case Op::round:
      return round_to_integer(std::nearbyint(a));
    case Op::ceil:
      return round_to_integer(std::ceil(a));
    case Op::floor:
      return round_to_integer(std::floor(a));
    case Op::sqrt:
      return within_domain(!(a < 0), std::sqrt(a));
    case Op::log2:
      return within_domain(!(a <= 0), std::log2(a));
    case Op::log:
      return within_domain(!(a <= 0), std::log(a));
    case Op::sin:
      return within_domain(!std::isinf(a), std::sin(a));
    case Op::cos:
      return within_domain(!std::isinf(a), std::cos(a));
    case Op::exp: {
      const double result = std::exp(a);
      return std::isinf(result) && !std::isinf(a) ? Number::failure(float_overflow)
                                                  : Number::of_float(result);
    }
    default:
      return Number::failure(needs_integers);
  }
}

[[gnu::always_inline]] inline Number on_integers(Op op, Number left, Number right) {
  const std::int64_t a = left.get_integer();
  const std::int64_t b = right.get_integer();
  if (is_comparison(op)) return Number::of_bool(compare(op, a, b));
  const Number::Kind bitwise = left.kind == boolean && right.kind == boolean ? boolean : integer;
  std::int64_t result = a;
  bool overflowed = false;
  switch (op) {
    case Op::add:
      overflowed = __builtin_add_overflow(a, b, &result);
      break;
    case Op::subtract:
      overflowed = __builtin_sub_overflow(a, b, &result);
      break;
    case Op::multiply:
      overflowed = __builtin_mul_overflow(a, b, &result);
      break;
    case Op::negate:
      overflowed = __builtin_sub_overflow(0, a, &result);
      break;
    case Op::abs:
      overflowed = a < 0 && __builtin_sub_overflow(0, a, &result);
      break;
    case Op::plus:
    case Op::truncate:
    case Op::round:
    case Op::ceil:
    case Op::floor:
      break;
    case Op::divide:
      if (b == 0 || (std::fabs(left.real()) < 0x1p53 && std::fabs(right.real()) < 0x1p53)) {
        return on_floats(op, left, right);
      }
      return Number::of_float(static_cast<double>(exact(left) / exact(right)));
    case Op::floor_divide:
    case Op::ceil_divide:
    case Op::modulo:
      return integer_division(op, a, b);
    case Op::power:
      return b < 0 ? on_floats(op, left, right) : integer_power(a, b);
    case Op::shift_left:
    case Op::shift_right:
      return shift(op, a, b);
    case Op::bit_and:
      return {bitwise, a & b};
    case Op::bit_or:
      return {bitwise, a | b};
    case Op::bit_xor:
      return {bitwise, a ^ b};
    case Op::invert:
      return Number::of_int(~a);
    default:
      return on_floats(op, left, right);
  }
  return overflowed ? Number::failure(overflow) : Number::of_int(result);
}

}  // namespace arithmetic

/// For a unary operation, pass the operand twice. An invalid operand is propagated.
[[gnu::always_inline]] inline Number apply(Op op, Number left, Number right) {
  if (left.integral() && right.integral()) [[likely]] {
    return arithmetic::on_integers(op, left, right);
  }
  if (!left.valid()) return left;
  if (!right.valid()) return right;
  return arithmetic::on_floats(op, left, right);
}

}  // namespace cutune::language
