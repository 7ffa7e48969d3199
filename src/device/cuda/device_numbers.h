// Utilities for cutune's kernels: grid-stride loops, random bits, and values of any Scalar type.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "device/cuda/helper_arguments.h"

namespace cutune::cuda {

template <typename T>
__device__ T& at(Address address) {
  return *reinterpret_cast<T*>(address);
}

template <typename Visit>
__device__ void for_each_index(Word count, Visit visit) {
  const Word step = Word{gridDim.x} * blockDim.x;
  for (Word i = Word{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) visit(i);
}

/// One atomic per warp. Every thread of the warp must call this function.
template <typename T>
__device__ void add_to(Address sum, T value) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(~0U, value, lanes);
  if (threadIdx.x % 32 == 0 && value != 0) atomicAdd(&at<T>(sum), value);
}

__device__ inline Word scramble(Word x) {
  x = (x ^ (x >> 31)) * 0xd1b54a32d192ed03ULL;
  x = (x ^ (x >> 29)) * 0xaef17502108ef2d9ULL;
  return x ^ (x >> 32);
}

__device__ inline Word random_word(Word seed, Word i) {
  return scramble(seed + i * 0x9e3779b97f4a7c15ULL);
}

__device__ inline Word load_bits(Address address, Scalar scalar) {
  const auto size = get_byte_size(scalar);
  if (size == 4) return at<unsigned>(address);
  if (size == 8) return at<Word>(address);
  return size == 2 ? at<unsigned short>(address) : at<unsigned char>(address);
}

__device__ inline void store_bits(Address address, Scalar scalar, Word bits) {
  const auto size = get_byte_size(scalar);
  if (size == 4) {
    at<unsigned>(address) = bits;
  } else if (size == 8) {
    at<Word>(address) = bits;
  } else if (size == 2) {
    at<unsigned short>(address) = bits;
  } else {
    at<unsigned char>(address) = bits;
  }
}

__device__ inline Word sign_extended(Word bits, Scalar scalar) {
  const auto unused = 64 - 8 * get_byte_size(scalar);
  return is_signed_integer(scalar) ? static_cast<long long>(bits << unused) >> unused : bits;
}

__device__ inline double to_number(Word bits, Scalar scalar) {
  if (scalar == Scalar::f32) return __uint_as_float(bits);
  if (scalar == Scalar::f64) return __longlong_as_double(static_cast<long long>(bits));
  if (scalar == Scalar::f16) return __half2float(__ushort_as_half(bits));
  if (scalar == Scalar::bf16) return __bfloat162float(__ushort_as_bfloat16(bits));
  if (!is_signed_integer(scalar)) return static_cast<double>(bits);
  return static_cast<double>(static_cast<long long>(sign_extended(bits, scalar)));
}

/// Rounds towards zero, so that a number below the end of a range stays below it.
__device__ inline Word to_bits(float number, Scalar scalar) {
  if (scalar == Scalar::f32) return __float_as_uint(number);
  if (scalar == Scalar::f64) return __double_as_longlong(number);
  return scalar == Scalar::f16 ? __half_as_ushort(__float2half_rz(number))
                               : __bfloat16_as_ushort(__float2bfloat16_rz(number));
}

}  // namespace cutune::cuda
