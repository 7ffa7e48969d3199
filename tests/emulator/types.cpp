#include "emulator/types.h"

#include <cmath>

#include "binary/ptx/ast.h"

namespace cutune::test::emulator {
namespace {

constexpr Word half_sign_bit = 0x8000;

struct HalfFormat {
  int fraction_bit_count;
  int min_exponent;
  Word infinity;
};

HalfFormat get_half_format(Type::Kind kind) {
  return kind == Type::Kind::bfloat ? HalfFormat{7, -126, 0x7f80} : HalfFormat{10, -14, 0x7c00};
}

}  // namespace

double Type::decode_half(Word bits) const {
  const auto [fraction_bit_count, min_exponent, infinity] = get_half_format(kind);
  const Word magnitude = bits & (half_sign_bit - 1);
  if (magnitude > infinity) return NAN;
  const Word scale = std::max<Word>(magnitude >> fraction_bit_count, 1) - 1;
  const double value =
      magnitude == infinity
          ? INFINITY
          : std::ldexp(magnitude - (scale << fraction_bit_count),
                       static_cast<int>(scale) + min_exponent - fraction_bit_count);
  return (bits & half_sign_bit) != 0 ? -value : value;
}

Word Type::encode_half(double value) const {
  const auto [fraction_bit_count, min_exponent, infinity] = get_half_format(kind);
  if (std::isnan(value)) return half_sign_bit - 1;
  const Word sign = std::signbit(value) ? half_sign_bit : 0;
  if (std::isinf(value)) return sign | infinity;
  const int exponent = std::max(std::ilogb(value), min_exponent);
  const auto significand =
      static_cast<Word>(std::nearbyint(std::ldexp(std::abs(value), fraction_bit_count - exponent)));
  const Word scale = exponent - min_exponent;
  return sign | std::min((scale << fraction_bit_count) + significand, infinity);
}

Word Type::encode_float(long double value, Rounding rounding) const {
  const Word nearest = encode_float(static_cast<double>(value));
  const long double rounded = decode_float(nearest);
  if (rounding == Rounding::nearest || rounded == value || std::isnan(value)) return nearest;
  const bool rounds_outward = rounding == (value < 0 ? Rounding::down : Rounding::up);
  const bool is_outward = std::abs(rounded) > std::abs(value);
  if (rounds_outward == is_outward) return nearest;
  return rounds_outward ? nearest + 1 : nearest - 1;
}

std::optional<Type> parse_type(std::string_view modifier) {
  if (modifier == "pred") return Type{.bit_count = 1};
  const int bit_count = 8 * binary::ptx::get_type_size(modifier);
  if (bit_count == 0 || bit_count > 64) return std::nullopt;
  const int element_count = modifier.ends_with("x2") ? 2 : 1;
  const Type::Kind kind = modifier.starts_with("bf")  ? Type::Kind::bfloat
                          : modifier.starts_with('f') ? Type::Kind::ieee_float
                          : modifier.starts_with('s') ? Type::Kind::signed_integer
                                                      : Type::Kind::unsigned_integer;
  return Type{kind, bit_count / element_count, element_count};
}

}  // namespace cutune::test::emulator
