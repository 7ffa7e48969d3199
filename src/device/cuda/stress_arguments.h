// The argument of each kernel in stress_kernels.h. `kernel` is its name there.
#pragma once

#include "device/api/input_pattern.h"
#include "device/cuda/helper_arguments.h"

namespace cutune::device {

/// Integers lie from `low` to `low + max_offset`, modulo 2^64.
struct WritePattern {
  static constexpr const char* kernel = "write_pattern";
  cuda::Column column;
  InputPattern pattern;
  cuda::Word seed;
  cuda::Word low;
  cuda::Word max_offset;
};

/// Replaces `replaced_quarters` of each four numbers, on average, by one of the constants.
struct WriteConstants {
  static constexpr const char* kernel = "write_constants";
  static constexpr cuda::Word max_count = 8;
  cuda::Column column;
  cuda::Word seed;
  cuda::Word replaced_quarters;
  cuda::Word count;
  cuda::Word constants[max_count];  ///< For a column of floats, the bits of doubles.
};

/// Writes `high_bits` and `low_bits` to one number each in each of `part_count` parts of a column.
struct WriteOutliers {
  static constexpr const char* kernel = "write_outliers";
  cuda::Column column;
  cuda::Word seed;
  cuda::Word part_count;
  cuda::Word round;
  cuda::Word high_bits;
  cuda::Word low_bits;
};

/// Changes the last bits of each float that is not zero.
struct Perturb {
  static constexpr const char* kernel = "perturb";
  cuda::Column column;
  cuda::Word seed;
};

/// `found[0]` counts the bits that are set in `bits` and not in `excluded_bits`, which may be 0.
/// `found[1]` becomes the complement of the first one's index.
struct CountBits {
  static constexpr const char* kernel = "count_bits";
  cuda::Address bits;
  cuda::Address excluded_bits;
  cuda::Word word_count;
  cuda::Address found;
};

}  // namespace cutune::device
