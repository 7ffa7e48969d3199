#include "device/cuda/verifier.h"

#include <fmt/core.h>

#include <algorithm>

namespace cutune::cuda {

Verifier::Verifier(Gpu& gpu, Workspace& workspace, std::shared_ptr<const LoadedKernel> kernel,
                   Launch reference, double timeout)
    : gpu_(gpu),
      workspace_(workspace),
      buffers_(workspace.problem().buffers),
      kernel_(std::move(kernel)),
      reference_(std::move(reference)),
      timeout_(timeout),
      outputs_(run_reference(Inputs::spoiled)) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].expected) {
      load_expected_output(i);
    } else if (buffers_[i].is_captured() && outputs_.expected[i] &&
               buffers_[i].comparison == Comparison::elements) {
      throw LaunchFailure(
          Status::wrong_output,
          fmt::format("changed '{}', which the program's launch left as it was", buffers_[i].name));
    }
    std::optional<ExpectedOutput>& expected = outputs_.expected[i];
    workspace.set_written(i, expected || buffers_[i].comparison == Comparison::none);
    if (!expected) continue;
    expected->widen_for_sum(count_terms(*expected), IntegerInputOutput::inexact);
    // A copy to host memory takes seconds, so it is deferred until a launch's checksum differs.
    if (compute_bytes(buffers_[i], expected->count()) <= available_bytes())
      expected->store_copy(workspace_.address(i));
  }
}

Verifier::Outputs Verifier::run_reference(Inputs inputs) {
  workspace_.reset(reference_, Placement::redzone, inputs);
  const std::vector<Word> initial = workspace_.checksums();
  Outputs outputs;
  std::vector<SampledValues>& before = outputs.before;
  before.resize(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].is_const) {
      before[i] = sample_values(gpu_, buffers_[i], workspace_.address(i), workspace_.count(i));
    }
  }
  outputs.microseconds = workspace_.run(*kernel_, reference_, timeout_);
  outputs.checksums = workspace_.checksums();
  outputs.expected.resize(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Comparison comparison = buffers_[i].comparison;
    if (comparison == Comparison::total ||
        (comparison == Comparison::elements && outputs.checksums[i] != initial[i])) {
      outputs.expected[i].emplace(gpu_, buffers_[i], workspace_.address(i), workspace_.count(i),
                                  before[i]);
    }
  }
  return outputs;
}

void Verifier::load_expected_output(std::size_t index) {
  const Buffer& buffer = buffers_[index];
  // A job specifies only the total. A capture holds an entire allocation, which may contain other
  // arrays, whose values must not affect the tolerance.
  const bool is_captured = buffer.is_captured();
  const std::int64_t count =
      buffer.comparison == Comparison::total && !is_captured ? 1 : workspace_.count(index);
  Memory values = Memory::allocate_with_host_fallback(compute_bytes(buffer, count));
  BufferInitializer contents(workspace_.problem(), buffer, *buffer.expected);
  contents.write(gpu_, values.address(), count);
  workspace_.relocate(index, values.address());
  outputs_.expected[index].emplace(gpu_, buffer, values.address(), count,
                                   is_captured ? outputs_.before[index] : SampledValues{});
  outputs_.expected[index]->keep(std::move(values));
}

double Verifier::count_terms(const ExpectedOutput& expected) const {
  return expected.count_terms(buffers_, reference_.counts);
}

bool Verifier::is_long_sum(std::size_t buffer) const {
  const std::optional<ExpectedOutput>& expected = outputs_.expected[buffer];
  return expected && expected->has_floats() && !buffers_[buffer].tolerance &&
         (!buffers_[buffer].expected || buffers_[buffer].is_captured()) &&
         count_terms(*expected) >= long_sum_terms;
}

ReferenceOutput Verifier::summary() const {
  ReferenceOutput summary{.microseconds = outputs_.microseconds};
  std::vector<double> all_written;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const std::optional<ExpectedOutput>& expected = outputs_.expected[i];
    summary.reach.push_back(expected ? expected->reach() : -1);
    if (!expected) continue;
    const std::vector<double> written = expected->written_values();
    const bool empty_total = buffers_[i].comparison == Comparison::total &&
                             std::ranges::count(written, 0.0) == std::ssize(written);
    summary.changed_a_buffer |= !empty_total;
    summary.changed_numbers += expected->changed_numbers();
    summary.has_long_sum |= is_long_sum(i);
    all_written.insert(all_written.end(), written.begin(), written.end());
  }
  summary.only_nans = none_is_finite(all_written);
  return summary;
}

void Verifier::add_integer_input_reference() {
  // A single output can be an integer by chance. Reordering the terms then changes it.
  constexpr std::ptrdiff_t too_many_for_chance = 4;
  const Outputs rotated = run_reference(Inputs::rotated_signs);
  Outputs signs = run_reference(Inputs::signs);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!is_long_sum(i) || !signs.expected[i] || !rotated.expected[i]) continue;
    const std::vector<double> sums = signs.expected[i]->written_values();
    if (std::ssize(sums) < too_many_for_chance && sums != rotated.expected[i]->written_values())
      continue;
    const IntegerInputOutput whole = classify_integer_input_output(sums);
    outputs_.expected[i]->widen_for_sum(count_terms(*outputs_.expected[i]), whole);
    if (whole == IntegerInputOutput::exact_sum)
      keep_exact_sum(Inputs::signs, i, *signs.expected[i]);
  }
  if (exact_sums_.empty()) return;
  Outputs ones = run_reference(Inputs::ones);
  for (const auto& [i, on_signs] : exact_sums_[Inputs::signs]) {
    if (ones.expected[i] && classify_integer_input_output(ones.expected[i]->written_values()) ==
                                IntegerInputOutput::exact_sum) {
      keep_exact_sum(Inputs::ones, i, *ones.expected[i]);
    }
  }
}

bool Verifier::is_sensitive_to_input_perturbation() {
  workspace_.reset(reference_, Placement::redzone, Inputs::thinned);
  workspace_.run(*kernel_, reference_, timeout_);
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const std::optional<ExpectedOutput>& expected = outputs_.expected[i];
    if (expected && !expected->needs_values() &&
        expected->difference(workspace_.address(i), workspace_.count(i)))
      return true;
  }
  return false;
}

void Verifier::keep_exact_sum(Inputs inputs, std::size_t buffer, ExpectedOutput& sum) {
  sum.allow(exact_sum_tolerance);
  sum.store_copy(workspace_.address(buffer));
  exact_sums_[inputs].emplace(buffer, std::move(sum));
}

double Verifier::compare_outputs(const LoadedKernel& kernel, const Launch& launch, double timeout) {
  workspace_.reset(launch, Placement::redzone, Inputs::spoiled);
  const std::vector<Word> unchanged =
      launch.counts == reference_.counts ? outputs_.checksums : workspace_.checksums();
  const double microseconds = workspace_.run(kernel, launch, timeout);
  const std::vector<Word> checksums = workspace_.checksums();

  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Buffer& buffer = buffers_[i];
    std::optional<ExpectedOutput>& expected = outputs_.expected[i];
    if (buffer.comparison == Comparison::none) continue;
    // The equivalence test compares a variable that the reference lacks with the baseline's.
    if (buffer.fill.kind == Fill::Kind::initializer && !kernel_->symbol(buffer.name)) continue;
    if (!expected) {
      if (checksums[i] == unchanged[i]) continue;
      throw LaunchFailure(Status::wrong_output,
                          fmt::format("changed '{}', which the reference leaves as it is; if it is "
                                      R"(scratch space, give it "compare": "none")",
                                      buffer.name));
    }
    const bool same_length = launch.counts[i] == reference_.counts[i];
    if (!buffer.expected && same_length && checksums[i] == outputs_.checksums[i]) continue;
    if (expected->needs_values()) {
      run_reference(Inputs::spoiled);
      expected->store_copy(workspace_.address(i));
      return compare_outputs(kernel, launch, timeout);
    }
    if (const auto difference = expected->difference(workspace_.address(i), launch.counts[i])) {
      throw LaunchFailure(Status::wrong_output, *difference);
    }
  }
  return microseconds;
}

void Verifier::compare_exact_sums(const LoadedKernel& kernel, const Launch& launch,
                                  double timeout) {
  for (const auto& [inputs, sums] : exact_sums_) {
    workspace_.reset(launch, Placement::redzone, inputs);
    workspace_.run(kernel, launch, timeout);
    for (const auto& [i, sum] : sums) {
      if (const auto difference = sum.difference(workspace_.address(i), launch.counts[i])) {
        throw LaunchFailure(
            Status::wrong_output,
            *difference + ", on inputs of 1, 0 and -1, whose sum has no rounding error");
      }
    }
  }
}

double Verifier::check_bounds(const LoadedKernel& kernel, const Launch& launch, double timeout) {
  workspace_.reset(launch, Placement::guard_page, Inputs::original);
  try {
    return workspace_.run(kernel, launch, timeout);
  } catch (const LaunchFailure& failure) {
    if (failure.status() != Status::crashed) throw;
    throw LaunchFailure(Status::crashed,
                        fmt::format("with nothing mapped past the ends of its buffers, as a test "
                                    "for reading too far: {}",
                                    failure.what()));
  }
}

std::vector<double> Verifier::verify(const LoadedKernel& kernel, const Launch& launch,
                                     double timeout) {
  const double microseconds = compare_outputs(kernel, launch, timeout);
  compare_exact_sums(kernel, launch, timeout);
  // Last, because a failure of this check requires a worker restart.
  return {microseconds, check_bounds(kernel, launch, timeout)};
}

}  // namespace cutune::cuda
