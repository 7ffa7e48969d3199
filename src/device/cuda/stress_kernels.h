// The kernels of the equivalence test. helper_kernels.cu includes them, so that there is one
// module.
#pragma once

#include "device/cuda/device_numbers.h"
#include "device/cuda/stress_arguments.h"

namespace cutune::device {

using cuda::Address;
using cuda::Word;

__device__ inline float generate_float(InputPattern pattern, Scalar scalar, Word random) {
  const bool is_half = scalar == Scalar::f16;
  const float sign = (random & 1) != 0 ? -1.0F : 1.0F;
  const float fraction = static_cast<float>(random >> 40) * 0x1p-24F;
  const auto choice = static_cast<int>(random >> 8 & 0xffff);
  if (pattern == InputPattern::large_magnitudes) return sign * ldexpf(fraction, is_half ? 7 : 17);
  if (pattern == InputPattern::mixed_magnitudes) {
    // A square of the largest still fits a float.
    const int exponent = is_half ? choice % 24 - 12 : choice % 64 - 24;
    return (random >> 1 & 15) == 0 ? 0 : sign * ldexpf(1 + fraction, exponent);
  }
  const float magnitude = ldexpf(static_cast<float>(8 + choice % 8), is_half ? 0 : 6);
  return pattern == InputPattern::large_positive ? magnitude : -magnitude;
}

__device__ inline Word generate_integer(const WritePattern& job, Word random) {
  if (job.pattern == InputPattern::large_negative) return job.low;
  if (job.pattern == InputPattern::large_positive) return job.low + job.max_offset;
  const Word offset = job.max_offset == ~Word{0} ? random : __umul64hi(random, job.max_offset + 1);
  if (job.pattern == InputPattern::mixed_magnitudes) return job.low + offset;
  const auto shift = static_cast<int>(cuda::scramble(random) % (65 - __clzll(job.max_offset | 1)));
  // The whole range of a signed type shrinks towards zero, and any other towards its low end.
  if (job.low + job.max_offset == ~job.low)
    return static_cast<long long>(job.low + offset) >> min(shift, 63);
  return job.low + (offset >> min(shift, 63));
}

/// Odd rounds step by a prime, which meets every lane and every residue of a small divisor. Even
/// rounds step by the golden ratio, which spreads them over the whole part.
__device__ inline Word get_outlier_offset(Word start, Word round, Word length) {
  if (round % 2 == 1) return (start % length + round / 2 * 37) % length;
  return __umul64hi(start + round / 2 * 0x9e3779b97f4a7c15ULL, length);
}

extern "C" __global__ void write_pattern(const WritePattern job) {
  const Scalar scalar = job.column.scalar;
  cuda::for_each_index(job.column.count, [&](Word i) {
    const Word random = cuda::random_word(job.seed, i);
    const Word bits = is_floating(scalar)
                          ? cuda::to_bits(generate_float(job.pattern, scalar, random), scalar)
                          : generate_integer(job, random);
    cuda::store_bits(job.column.first + i * job.column.stride, scalar, bits);
  });
}

extern "C" __global__ void write_constants(const WriteConstants job) {
  // Some runs mix the constants, and the others fill a whole block with one.
  constexpr Word run_length = 1024;
  const Scalar scalar = job.column.scalar;
  cuda::for_each_index(job.column.count, [&](Word i) {
    const Word random = cuda::random_word(job.seed, i);
    if (random % 4 >= job.replaced_quarters) return;
    const Word run = i / run_length % (job.count + 1);
    Word bits = job.constants[run == 0 ? (random >> 8) % job.count : run - 1];
    if (is_floating(scalar) && scalar != Scalar::f64)
      bits = cuda::to_bits(static_cast<float>(__longlong_as_double(bits)), scalar);
    cuda::store_bits(job.column.first + i * job.column.stride, scalar, bits);
  });
}

extern "C" __global__ void write_outliers(const WriteOutliers job) {
  const Word count = job.column.count;
  const Word length = count / job.part_count;
  cuda::for_each_index(job.part_count, [&](Word part) {
    const auto get_index = [&](Word stream) {
      const Word start = cuda::random_word(job.seed + stream, part);
      return part * length + get_outlier_offset(start, job.round, length);
    };
    Word high_index = get_index(0);
    Word low_index = get_index(1);
    // The first two rounds also try both ends of the buffer.
    if (job.round < 2 && part == 0) (job.round == 0 ? low_index : high_index) = 0;
    if (job.round < 2 && part + 1 == job.part_count)
      (job.round == 0 ? high_index : low_index) = count - 1;
    const Scalar scalar = job.column.scalar;
    cuda::store_bits(job.column.first + low_index * job.column.stride, scalar, job.low_bits);
    cuda::store_bits(job.column.first + high_index * job.column.stride, scalar, job.high_bits);
  });
}

extern "C" __global__ void perturb(const Perturb job) {
  const Scalar scalar = job.column.scalar;
  const Word mask = get_byte_size(scalar) == 2 ? 1 : 15;
  cuda::for_each_index(job.column.count, [&](Word i) {
    const Address address = job.column.first + i * job.column.stride;
    const Word bits = cuda::load_bits(address, scalar);
    const double number = cuda::to_number(bits, scalar);
    if (number != 0 && isfinite(number))
      cuda::store_bits(address, scalar, bits ^ (cuda::random_word(~job.seed, i) & mask));
  });
}

extern "C" __global__ void count_bits(const CountBits job) {
  Word count = 0;
  cuda::for_each_index(job.word_count, [&](Word i) {
    const Word excluded = job.excluded_bits == 0 ? 0 : cuda::at<Word>(job.excluded_bits + 8 * i);
    const Word word = cuda::at<Word>(job.bits + 8 * i) & ~excluded;
    if (word != 0 && count == 0 && job.excluded_bits != 0) {
      const Word index = 64 * i + __ffsll(static_cast<long long>(word)) - 1;
      atomicMax(&cuda::at<Word>(job.found + sizeof(Word)), ~index);
    }
    count += __popcll(word);
  });
  cuda::add_to(job.found, count);
}

}  // namespace cutune::device
