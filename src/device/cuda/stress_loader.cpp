#include "device/cuda/stress_loader.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/encoding.h"
#include "device/cuda/stress_arguments.h"

namespace cutune::device {
namespace {

using cuda::Word;

// A sum of 2^24 default floats is about 2^11, and a half holds up to 2^16.
constexpr double float_outlier = 1 << 14;
constexpr double half_outlier = 1 << 10;
constexpr std::int64_t integer_outlier = 1 << 20;
constexpr Word min_part_length = 16;

Word encode_float(double number, Scalar scalar) {
  const std::string bytes = encode({number}, scalar, "an outlier");
  Word bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

}  // namespace

void StressLoader::set_buffer(std::size_t index, const BufferState& state) {
  buffers_[index] = state;
  loaded_input_.reset();
}

void StressLoader::write_outliers(std::size_t index, const cuda::Column& column, Word seed,
                                  const StressInput& input) {
  const Buffer& buffer = workspace_.problem().buffers[index];
  const auto& [domain, bit_count, is_written] = buffers_[index];
  const auto part_count = std::min<Word>(reduction_count_, column.count / min_part_length);
  if (part_count == 0) return;
  WriteOutliers outliers{column, seed + 2 * static_cast<Word>(input.background), part_count,
                         static_cast<Word>(input.round)};
  // A stated range or given data may exclude these backgrounds.
  const Background background =
      domain == InputDomain::arbitrary ? input.background : Background::original;
  Word background_bits = 0;
  if (is_floating(column.scalar)) {
    const double high = column.scalar == Scalar::f16 ? half_outlier : float_outlier;
    // Their ratio is far from any small fraction, so that outliers do not cancel in a sum.
    const bool may_be_negative =
        domain != InputDomain::bounded || as_number(buffer.fill.numbers[0], "a range") < 0;
    outliers.high_bits = encode_float(high, column.scalar);
    outliers.low_bits = encode_float(may_be_negative ? -0.382 * high : 1 / high, column.scalar);
    if (background == Background::ones) {
      background_bits = std::bit_cast<Word>(1.0);
      outliers.low_bits = encode_float(1 / high, column.scalar);
    }
  } else {
    const auto range = get_integer_range(buffer, domain, column.scalar,
                                         domain == InputDomain::given ? 31 : bit_count);
    if (!range) return;
    outliers.low_bits = range->low;
    outliers.high_bits = range->low + range->max_offset;
    // All bits that the range has.
    if (background == Background::ones) background_bits = range->max_offset;
    if (domain == InputDomain::bounded) {
      // The others move to the middle of the range, or its ends would be no outliers.
      const Word margin = range->max_offset / 4;
      gpu_.run(WritePattern{column, InputPattern::mixed_magnitudes, seed, range->low + margin,
                            range->max_offset - 2 * margin},
               column.count);
    } else {
      outliers.high_bits = std::min<Word>(outliers.high_bits, integer_outlier);
      outliers.low_bits = std::max(static_cast<std::int64_t>(range->low), -integer_outlier / 2);
    }
  }
  if (background != Background::original)
    gpu_.run(WriteConstants{column, seed, 4, 1, {background_bits}}, column.count);
  if (input.has_outliers) gpu_.run(outliers, part_count);
}

std::vector<Word> StressLoader::list_constants(std::size_t index, Scalar scalar) const {
  const InputDomain domain = buffers_[index].domain;
  std::vector<Word> constants;
  if (is_floating(scalar) && domain == InputDomain::arbitrary) {
    for (const double number : request_.compared_floats)
      constants.push_back(std::bit_cast<Word>(number));
  } else if (!is_floating(scalar)) {
    const auto range =
        get_integer_range(workspace_.problem().buffers[index], domain, scalar, full_range);
    for (const Word bits : request_.compared_integers) {
      // An unsigned type gets the low bits of a negative constant.
      const bool is_unbounded = domain == InputDomain::arbitrary && scalar != Scalar::boolean;
      if (is_unbounded || bits - range->low <= range->max_offset) constants.push_back(bits);
    }
  }
  constants.resize(std::min<std::size_t>(constants.size(), WriteConstants::max_count));
  return constants;
}

bool StressLoader::is_varied(std::size_t index, Scalar scalar, InputPattern pattern) const {
  const auto& [domain, bit_count, is_written] = buffers_[index];
  if (domain == InputDomain::fixed || pattern == InputPattern::original) return false;
  if (domain == InputDomain::given) return pattern == InputPattern::outliers;
  if (pattern == InputPattern::compared_constants) return !list_constants(index, scalar).empty();
  if (is_floating(scalar))
    return pattern == InputPattern::outliers || domain != InputDomain::bounded;
  return get_integer_range(workspace_.problem().buffers[index], domain, scalar, bit_count)
      .has_value();
}

bool StressLoader::can_vary(InputPattern pattern, bool is_float) const {
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    for (const Field& field : workspace_.problem().buffers[index].fields) {
      if (is_floating(field.scalar) == is_float && is_varied(index, field.scalar, pattern))
        return true;
    }
  }
  return false;
}

void StressLoader::write_column(std::size_t index, const cuda::Column& column, Word seed,
                                const StressInput& input) {
  const auto& [domain, bit_count, is_written] = buffers_[index];
  const bool is_float = is_floating(column.scalar);
  if (!is_varied(index, column.scalar, input.pattern) ||
      !(is_float ? input.varies_floats : input.varies_integers))
    return;
  if (input.pattern == InputPattern::outliers) return write_outliers(index, column, seed, input);
  if (input.pattern == InputPattern::compared_constants) {
    const std::vector<Word> constants = list_constants(index, column.scalar);
    WriteConstants arguments{column, seed, 3, constants.size()};
    std::ranges::copy(constants, arguments.constants);
    return gpu_.run(arguments, column.count);
  }
  const std::optional<IntegerRange> range =
      is_float ? IntegerRange{}
               : get_integer_range(workspace_.problem().buffers[index], domain, column.scalar,
                                   bit_count);
  if (!range) return;
  gpu_.run(WritePattern{column, input.pattern, seed + static_cast<Word>(input.pattern), range->low,
                        range->max_offset},
           column.count);
}

void StressLoader::load(const Launch& launch, const StressInput& input) {
  const bool is_repeat = loaded_input_ == input && loaded_counts_ == launch.counts;
  if (!is_repeat) workspace_.reset(launch, cuda::Placement::redzone, cuda::Inputs::original);
  loaded_input_ = input;
  loaded_counts_ = launch.counts;
  for (std::size_t index = 0; index < buffers_.size(); ++index) {
    if (is_repeat && !buffers_[index].is_written) continue;
    if (is_repeat) workspace_.refill(index);
    if (buffers_[index].domain == InputDomain::fixed) continue;
    const Buffer& buffer = workspace_.problem().buffers[index];
    Word seed = cuda::compute_seed(workspace_.problem(), buffer);
    for (const cuda::Column& column :
         cuda::list_columns(buffer, workspace_.address(index), workspace_.count(index))) {
      seed += 0x100;
      write_column(index, column, seed, input);
      if (input.is_perturbed && is_floating(column.scalar))
        gpu_.run(Perturb{column, seed}, column.count);
    }
  }
}

}  // namespace cutune::device
