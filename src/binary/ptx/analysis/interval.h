// Ranges of integers, for bounds on what a register can hold.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "binary/ptx/analysis/launch_polynomial.h"
#include "binary/ptx/ast.h"

namespace cutune::binary::ptx {

__extension__ using WideInteger = __int128;

struct IntegerType {
  int bit_count = 32;
  bool is_signed = false;
};

/// Nothing unless it is one of `.s`, `.u` or `.b` with 8 to 64 bits.
inline std::optional<IntegerType> parse_integer_type(std::string_view type) {
  const int size = get_type_size(type);
  if (size == 0 || size > 8 || type.contains('f') || type.contains('x')) return std::nullopt;
  return IntegerType{8 * size, type.front() == 's'};
}

/// Both ends are included. One that is wider than 2^64 says nothing about a register.
struct Interval {
  static constexpr WideInteger limit = WideInteger{1} << 100;

  WideInteger min = -limit;
  WideInteger max = limit;

  static Interval make_point(WideInteger value) { return {value, value}; }

  bool is_point() const { return min == max; }
  bool is_unbounded() const { return min <= -limit || max >= limit; }

  Interval operator+(const Interval& other) const {
    const Interval sum{min + other.min, max + other.max};
    return is_unbounded() || other.is_unbounded() || sum.is_unbounded() ? Interval{} : sum;
  }

  Interval operator*(const Interval& other) const {
    if (is_unbounded() || other.is_unbounded()) return {};
    Interval product{limit, -limit};
    for (const WideInteger left : {min, max}) {
      for (const WideInteger right : {other.min, other.max}) {
        WideInteger corner = 0;
        if (__builtin_mul_overflow(left, right, &corner)) return {};
        product = {std::min(product.min, corner), std::max(product.max, corner)};
      }
    }
    return product.is_unbounded() ? Interval{} : product;
  }

  /// The values of a register of this type whose bits are congruent to a member of the interval.
  Interval convert_to(IntegerType type) const {
    const WideInteger modulus = WideInteger{1} << type.bit_count;
    const WideInteger lowest = type.is_signed ? -modulus / 2 : 0;
    const WideInteger shift = (min - lowest) >> type.bit_count << type.bit_count;
    if (is_unbounded() || max - shift >= lowest + modulus) return {lowest, lowest + modulus - 1};
    return {min - shift, max - shift};
  }
};

using LaunchIntervals = std::array<Interval, launch_variable_count>;

inline Interval evaluate_polynomial(const LaunchPolynomial& polynomial,
                                    const LaunchIntervals& variables) {
  Interval sum = Interval::make_point(0);
  for (const auto& [exponents, coefficient] : polynomial.get_terms()) {
    Interval term = Interval::make_point(coefficient);
    for (std::size_t i = 0; i < exponents.size(); ++i) {
      for (int power = 0; power < exponents[i]; ++power) term = term * variables[i];
    }
    sum = sum + term;
  }
  return sum;
}

}  // namespace cutune::binary::ptx
