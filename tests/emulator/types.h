// PTX's types, and how a 64-bit register slot holds a value of each.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cutune::test::emulator {

using Word = std::uint64_t;

enum class Rounding : std::uint8_t { nearest, zero, down, up };

struct Type {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, ieee_float, bfloat };
  Kind kind = Kind::unsigned_integer;
  int bit_count = 64;     ///< Of one element; 1 for a predicate.
  int element_count = 1;  ///< 2 for `f16x2`.

  bool is_float() const { return kind == Kind::ieee_float || kind == Kind::bfloat; }
  bool is_signed() const { return kind == Kind::signed_integer; }
  int get_byte_count() const { return bit_count * element_count / 8; }
  Word get_mask() const { return ~Word{0} >> (64 - bit_count * element_count); }

  /// A slot's bits above its type's are arbitrary, so each read extends the value.
  Word extend(Word bits) const {
    const int shift = 64 - bit_count * element_count;
    return is_signed() ? static_cast<Word>(static_cast<std::int64_t>(bits << shift) >> shift)
                       : bits << shift >> shift;
  }

  double decode_float(Word bits) const {
    if (bit_count == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    return bit_count == 64 ? std::bit_cast<double>(bits) : decode_half(bits);
  }

  Word encode_float(double value) const {
    if (bit_count == 32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return bit_count == 64 ? std::bit_cast<Word>(value) : encode_half(value);
  }

  /// `value` must be exact.
  Word encode_float(long double value, Rounding rounding) const;

 private:
  double decode_half(Word bits) const;
  Word encode_half(double value) const;
};

/// Nothing for a modifier that is no type.
std::optional<Type> parse_type(std::string_view modifier);

}  // namespace cutune::test::emulator
