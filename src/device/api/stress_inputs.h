// Decides which generated inputs a test uses, and how each changes a buffer.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"
#include "device/api/equivalence.h"
#include "device/api/input_pattern.h"

namespace cutune::device {

/// What the job says about the values that a buffer can hold.
enum class InputDomain : std::uint8_t {
  fixed,      ///< It must keep its contents: an output, an accumulator, pointers, a texture.
  arbitrary,  ///< Nothing, so it takes every pattern.
  bounded,    ///< A range, which integers stay within. Floats only get outliers.
  given,      ///< Its exact contents, so it only gets outliers.
};

/// What the baseline does with a buffer on the original input.
struct BufferUse {
  bool is_read = false;
  std::int64_t written_bytes = 0;
};

InputDomain classify_domain(const std::vector<Buffer>& buffers, std::size_t index, BufferUse use);

/// To try in this order for an `arbitrary` buffer of integers: the whole range of its type, then
/// non-negative values of at most so many bits.
constexpr int full_range = 64;
constexpr std::array integer_bit_counts{full_range, 31, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1};

/// As bits modulo 2^64.
struct IntegerRange {
  std::uint64_t low = 0;
  std::uint64_t max_offset = 0;
};

/// Nothing if the integers must stay as they are. `bit_count` is 0 where none was accepted.
std::optional<IntegerRange> get_integer_range(const Buffer& buffer, InputDomain domain,
                                              Scalar scalar, int bit_count);

struct StressInput {
  InputPattern pattern = InputPattern::original;
  int round = 0;                                 ///< Each round puts its outliers at other indices.
  Background background = Background::original;  ///< Of the outliers.
  bool has_outliers = true;                      ///< False for the background alone.
  bool varies_integers = true;
  bool varies_floats = true;
  /// Floats are then changed in their last bits, to show how much rounding can matter.
  bool is_perturbed = false;

  bool operator==(const StressInput&) const = default;
};

/// Completes a fault's message, as in ", on inputs with single outliers".
std::string describe_input(const StressInput& input);

/// The patterns of a test, but for the outliers.
std::vector<InputPattern> list_patterns(TestDepth depth);

/// One round tries one index in each of `reduction_count` parts of a buffer, so few parts need many
/// rounds.
int get_outlier_round_count(TestDepth depth, std::int64_t reduction_count, double launch_us);

}  // namespace cutune::device
