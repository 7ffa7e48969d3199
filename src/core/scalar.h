// The scalar types that cutune can fill and compare. Also compiled for the GPU.
#pragma once

#include <cstddef>

namespace cutune {

enum class Scalar { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

constexpr bool is_floating(Scalar scalar) { return scalar >= Scalar::f16; }

constexpr bool is_signed_integer(Scalar scalar) {
  return scalar == Scalar::i8 || scalar == Scalar::i16 || scalar == Scalar::i32 ||
         scalar == Scalar::i64;
}

constexpr std::size_t get_byte_size(Scalar scalar) {
  if (scalar <= Scalar::u8) return 1;
  if (scalar <= Scalar::u16 || scalar == Scalar::f16 || scalar == Scalar::bf16) return 2;
  return scalar <= Scalar::u32 || scalar == Scalar::f32 ? 4 : 8;
}

}  // namespace cutune
