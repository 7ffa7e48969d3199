// The expected contents of one buffer after a launch, and their comparison with the actual ones.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"
#include "device/api/tolerance.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

/// For each column, the bits of up to a few thousand of its values, in reverse order.
using SampledValues = std::vector<std::vector<Word>>;

SampledValues sample_values(Gpu& gpu, const Buffer& buffer, Address address, std::int64_t count);

class ExpectedOutput {
 public:
  /// Computes statistics of the expected values at `address`. `before` holds the previous values,
  /// if any: values that the kernel never wrote do not indicate the outputs' magnitude.
  ExpectedOutput(Gpu& gpu, const Buffer& buffer, Address address, std::int64_t count,
                 const SampledValues& before);

  std::int64_t count() const { return count_; }
  /// Returns the number of compared values.
  double outputs() const;
  /// Returns a sample of the written values.
  std::vector<double> written_values() const;
  /// Estimates the number of values that the launch changed.
  double changed_numbers() const;
  /// As `ReferenceOutput::reach`.
  double reach() const { return reach_; }
  bool has_floats() const;

  /// Sets the tolerances, unless the job specifies them.
  void widen_for_sum(double terms, IntegerInputOutput whole);
  void allow(Tolerance tolerance);
  /// Sets `factor` times the default tolerances for a long sum, or the job's where those are wider.
  void allow_multiple(double terms, double factor);
  /// Returns the number of inputs per output, for the buffer lengths `counts`.
  double count_terms(const std::vector<Buffer>& buffers,
                     const std::vector<std::int64_t>& counts) const;

  /// Comparing elements needs all the expected values; comparing totals does not.
  bool needs_values() const { return buffer_.comparison == Comparison::elements && !values_; }
  void keep(Memory values) { values_ = std::move(values); }
  /// Copies the values from `address` if `needs_values`.
  void store_copy(Address address);

  /// Describes how the data at `address` differs; nullopt if it matches.
  std::optional<std::string> difference(Address address, std::int64_t count) const;
  /// Returns the number of differing values at `address`.
  std::uint64_t count_differences(Address address, std::int64_t count) const;

 private:
  struct Sum {
    Value total;
    double root_of_squares = 0;
  };
  struct ExpectedColumn {
    Scalar scalar;
    std::vector<double> written;
    Sum sum;
    Tolerance tolerance;
  };

  static double get_typical_size(const ExpectedColumn& column);
  /// Returns the difference count and the complement of the first difference's index.
  std::span<const Word> compare_elements(const Column& actual, std::size_t index,
                                         Address expected) const;
  Sum compute_sum(const Column& column) const;
  std::optional<std::string> total_difference(const Column& actual, std::size_t index) const;
  std::optional<std::string> element_difference(const Column& actual, std::size_t index,
                                                Address expected) const;

  Gpu& gpu_;
  const Buffer& buffer_;
  std::int64_t count_;
  std::vector<ExpectedColumn> columns_;
  double reach_ = 0;
  std::optional<Memory> values_;
};

}  // namespace cutune::cuda
