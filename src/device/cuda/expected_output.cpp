#include "device/cuda/expected_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/encoding.h"
#include "device/api/is_close.h"
#include "device/cuda/buffer_initializer.h"

namespace cutune::cuda {
namespace {

constexpr Word max_sample_count = 2048;

double get_number(const Value& value) { return as_number(value, "an output"); }

std::string get_text(const Value& value, Scalar scalar) {
  if (!is_floating(scalar)) return to_text(value);
  return fmt::format("{:.{}g}", get_number(value), scalar == Scalar::f64 ? 17 : 9);
}

std::string text_at(Address address, Scalar scalar) {
  Word bits = 0;
  check(cuMemcpy(reinterpret_cast<Address>(&bits), address, get_byte_size(scalar)));
  return get_text(decode(bits, scalar), scalar);
}

}  // namespace

SampledValues sample_values(Gpu& gpu, const Buffer& buffer, Address address, std::int64_t count) {
  SampledValues picks;
  for (const Column& column : list_columns(buffer, address, count)) {
    const Word sample_count = std::min(column.count, max_sample_count);
    gpu.run(Pick{column, sample_count, gpu.clear_results(sample_count)}, sample_count);
    const std::span<const Word> bits = gpu.read_results(sample_count);
    picks.emplace_back(bits.begin(), bits.end());
  }
  return picks;
}

ExpectedOutput::ExpectedOutput(Gpu& gpu, const Buffer& buffer, Address address, std::int64_t count,
                               const SampledValues& before)
    : gpu_(gpu), buffer_(buffer), count_(count) {
  const SampledValues after = sample_values(gpu, buffer, address, count);
  for (const Column& column : list_columns(buffer, address, count)) {
    const std::size_t index = columns_.size();
    ExpectedColumn& expected = columns_.emplace_back(ExpectedColumn{column.scalar});
    if (buffer.comparison == Comparison::total) {
      reach_ = -1;
      expected.sum = compute_sum(column);
      expected.written = {get_number(expected.sum.total)};
      continue;
    }
    for (std::size_t i = 0; i < after[index].size(); ++i) {
      if (!before.empty() && before[index][i] == after[index][i]) continue;
      expected.written.push_back(get_number(decode(after[index][i], column.scalar)));
      reach_ =
          std::max(reach_, 1 - static_cast<double>(i) / static_cast<double>(after[index].size()));
    }
  }
}

double ExpectedOutput::outputs() const {
  const std::int64_t elements = buffer_.comparison == Comparison::total ? 1 : count_;
  return static_cast<double>(elements * buffer_.fields.size());
}

std::vector<double> ExpectedOutput::written_values() const {
  std::vector<double> values;
  for (const ExpectedColumn& column : columns_) {
    values.insert(values.end(), column.written.begin(), column.written.end());
  }
  return values;
}

double ExpectedOutput::changed_numbers() const {
  const double picks = static_cast<double>(max_sample_count * columns_.size());
  return static_cast<double>(written_values().size()) * std::max(outputs() / picks, 1.0);
}

bool ExpectedOutput::has_floats() const {
  return std::ranges::count(columns_, Scalar::f32, &ExpectedColumn::scalar) > 0;
}

double ExpectedOutput::get_typical_size(const ExpectedColumn& column) {
  return std::max(compute_lower_quartile_magnitude(column.written),
                  compute_lower_quartile_magnitude({column.sum.root_of_squares}));
}

void ExpectedOutput::widen_for_sum(double terms, IntegerInputOutput whole) {
  for (ExpectedColumn& column : columns_) {
    column.tolerance = buffer_.tolerance.value_or(
        default_tolerance(column.scalar, get_typical_size(column), terms, whole));
  }
}

void ExpectedOutput::allow_multiple(double terms, double factor) {
  const Tolerance given = buffer_.tolerance.value_or(Tolerance{});
  for (ExpectedColumn& column : columns_) {
    const Tolerance usual = default_tolerance(column.scalar, get_typical_size(column), terms,
                                              IntegerInputOutput::exact_sum);
    column.tolerance = {std::max(given.relative, factor * usual.relative),
                        std::max(given.absolute, factor * usual.absolute)};
  }
}

double ExpectedOutput::count_terms(const std::vector<Buffer>& buffers,
                                   const std::vector<std::int64_t>& counts) const {
  double max_count = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i)
    max_count = std::max(max_count, static_cast<double>(counts[i] * buffers[i].fields.size()));
  return max_count / outputs();
}

void ExpectedOutput::store_copy(Address address) {
  if (!needs_values()) return;
  values_ = Memory::allocate_with_host_fallback(compute_bytes(buffer_, count_));
  gpu_.copy(values_->address(), address, compute_bytes(buffer_, count_));
}

void ExpectedOutput::allow(Tolerance tolerance) {
  for (ExpectedColumn& column : columns_) column.tolerance = tolerance;
}

ExpectedOutput::Sum ExpectedOutput::compute_sum(const Column& column) const {
  gpu_.run(Total{column, gpu_.clear_results(2)}, column.count);
  const std::span<const Word> sums = gpu_.read_results(2);
  // An integer total wraps as its type does, so it is the same however the terms were grouped.
  if (!is_floating(column.scalar)) return {decode(sums[0], column.scalar)};
  return {decode(sums[0], Scalar::f64), std::sqrt(std::bit_cast<double>(sums[1]))};
}

std::optional<std::string> ExpectedOutput::total_difference(const Column& actual,
                                                            std::size_t index) const {
  const auto& [scalar, written, sum, tolerance] = columns_[index];
  const Value total = compute_sum(actual).total;
  const bool inexact = is_floating(scalar) || buffer_.tolerance;
  if (inexact ? is_close(get_number(total), get_number(sum.total), tolerance.relative,
                         tolerance.absolute)
              : total == sum.total) {
    return std::nullopt;
  }
  return fmt::format("total of {}{}: expected {}, got {}", buffer_.name,
                     columns_.size() > 1 ? buffer_.fields[index].name : "",
                     get_text(sum.total, scalar), get_text(total, scalar));
}

std::span<const Word> ExpectedOutput::compare_elements(const Column& actual, std::size_t index,
                                                       Address expected) const {
  const auto [relative, absolute] = columns_[index].tolerance;
  const bool may_hold_integers =
      buffer_.is_captured() || buffer_.fill.kind == Fill::Kind::initializer;
  gpu_.run(Compare{actual, expected, relative, absolute, gpu_.clear_results(2), may_hold_integers},
           actual.count);
  return gpu_.read_results(2);
}

std::uint64_t ExpectedOutput::count_differences(Address address, std::int64_t count) const {
  if (buffer_.comparison == Comparison::total || count != count_)
    return difference(address, count).has_value();
  const std::vector<Column> actual = list_columns(buffer_, address, count);
  std::uint64_t difference_count = 0;
  for (std::size_t i = 0; i < actual.size(); ++i)
    difference_count +=
        compare_elements(actual[i], i, values_->address() + actual[i].first - address)[0];
  return difference_count;
}

std::optional<std::string> ExpectedOutput::element_difference(const Column& actual,
                                                              std::size_t index,
                                                              Address expected) const {
  const std::span<const Word> found = compare_elements(actual, index, expected);
  const Word differences = found[0];
  const Word first = ~found[1];
  if (differences == 0) return std::nullopt;
  const std::size_t fields_in_column = buffer_.fields.size() / columns_.size();
  return fmt::format(
      "{}[{}]{}: expected {}, got {} ({} of {} values differ)", buffer_.name,
      first / fields_in_column, buffer_.fields[index + first % fields_in_column].name,
      text_at(expected + first * actual.stride, actual.scalar),
      text_at(actual.first + first * actual.stride, actual.scalar), differences, actual.count);
}

std::optional<std::string> ExpectedOutput::difference(Address address, std::int64_t count) const {
  const bool by_total = buffer_.comparison == Comparison::total;
  if (!by_total && count != count_) {
    return fmt::format(
        R"('{}' has {} elements, and {} for the reference; give it "compare": "total" or "none")",
        buffer_.name, count, count_);
  }
  const std::vector<Column> actual = list_columns(buffer_, address, count);
  for (std::size_t i = 0; i < actual.size(); ++i) {
    auto found =
        by_total ? total_difference(actual[i], i)
                 : element_difference(actual[i], i, values_->address() + actual[i].first - address);
    if (found) return found;
  }
  return std::nullopt;
}

}  // namespace cutune::cuda
