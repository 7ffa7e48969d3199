#include "device/api/stress_inputs.h"

#include <algorithm>

#include "core/encoding.h"

namespace cutune::device {

InputDomain classify_domain(const std::vector<Buffer>& buffers, std::size_t index, BufferUse use) {
  constexpr std::int64_t min_constant_input_count = 1024;
  const Buffer& buffer = buffers[index];
  // A buffer with a texture's name must keep the same numbers as the texture.
  const bool is_texture = std::ranges::any_of(
      buffers, [&](const Buffer& other) { return other.texture && other.name == buffer.name; });
  const bool is_output = use.written_bytes > 0 && !use.is_read;
  if (is_texture || is_output || buffer.holds_pointers || buffer.comparison == Comparison::total)
    return InputDomain::fixed;
  if (buffer.is_captured()) {
    // Captured memory of no known type is described as uint32.
    return buffer.fields.front().scalar == Scalar::u32 ? InputDomain::fixed
                                                       : InputDomain::arbitrary;
  }
  switch (buffer.fill.kind) {
    case Fill::Kind::random:
      return buffer.fill.numbers.empty() ? InputDomain::arbitrary : InputDomain::bounded;
    case Fill::Kind::constant:
      return use.written_bytes == 0 && buffer.count >= min_constant_input_count
                 ? InputDomain::given
                 : InputDomain::fixed;
    case Fill::Kind::bytes:
    case Fill::Kind::initializer:
      return InputDomain::fixed;
    default:
      return InputDomain::given;
  }
}

std::optional<IntegerRange> get_integer_range(const Buffer& buffer, InputDomain domain,
                                              Scalar scalar, int bit_count) {
  if (scalar == Scalar::boolean) return IntegerRange{0, 1};
  if (domain == InputDomain::bounded) {
    const auto get_bound = [&](std::size_t index) {
      return static_cast<std::uint64_t>(as_integer(buffer.fill.numbers[index], buffer.fill.origin));
    };
    return IntegerRange{get_bound(0), get_bound(1) - get_bound(0) - 1};
  }
  if (bit_count == 0) return std::nullopt;
  const int type_bit_count = 8 * static_cast<int>(get_byte_size(scalar));
  const auto get_mask = [](int count) { return ~std::uint64_t{0} >> (64 - count); };
  if (!is_signed_integer(scalar)) return {{0, get_mask(std::min(bit_count, type_bit_count))}};
  if (bit_count < full_range) return {{0, get_mask(std::min(bit_count, type_bit_count - 1))}};
  return {{~get_mask(type_bit_count - 1), get_mask(type_bit_count)}};
}

std::string describe_input(const StressInput& input) {
  switch (input.pattern) {
    case InputPattern::original:
      return "";
    case InputPattern::mixed_magnitudes:
      return ", on inputs of many magnitudes";
    case InputPattern::large_magnitudes:
      return ", on inputs of large magnitude";
    case InputPattern::large_positive:
      return ", on inputs that are all large and positive";
    case InputPattern::large_negative:
      return ", on inputs that are all at the low end of their range";
    case InputPattern::compared_constants:
      return ", on inputs that hold the constants that the kernel compares them to";
    case InputPattern::outliers:
      return ", on inputs with single outliers, which show a dropped element";
  }
  return "";
}

std::vector<InputPattern> list_patterns(TestDepth depth) {
  using enum InputPattern;
  if (depth == TestDepth::original_input) return {};
  if (depth == TestDepth::quick) return {mixed_magnitudes, large_negative};
  return {mixed_magnitudes, large_magnitudes, large_positive, large_negative, compared_constants};
}

int get_outlier_round_count(TestDepth depth, std::int64_t reduction_count, double launch_us) {
  // A tree reduction over whole warps that is wrong drops at least one element in 31.
  constexpr std::int64_t target_index_count = 2048;
  constexpr std::int64_t max_round_count = 96;
  constexpr std::int64_t max_quick_round_count = 4;
  constexpr std::int64_t max_slow_round_count = 32;
  constexpr double slow_launch_us = 1000;
  if (depth == TestDepth::original_input) return 0;
  const std::int64_t limit = depth == TestDepth::quick    ? max_quick_round_count
                             : launch_us > slow_launch_us ? max_slow_round_count
                                                          : max_round_count;
  return static_cast<int>(std::clamp<std::int64_t>(target_index_count / reduction_count, 2, limit));
}

}  // namespace cutune::device
