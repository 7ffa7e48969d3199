#include "device/cuda/output_comparison.h"

#include <fmt/core.h>

#include <algorithm>

namespace cutune::device {
namespace {

// The baseline and the candidate may each differ by the full tolerance from the exact result.
constexpr double base_tolerance_factor = 2;
constexpr double tolerance_step = 4;
constexpr double max_tolerance_factor = 1 << 20;
// Maximum ratio of a candidate's deviation from the baseline to the baseline's own noise.
constexpr double noise_margin = 4;

}  // namespace

OutputComparison::OutputComparison(cuda::Gpu& gpu, cuda::Workspace& workspace, StressLoader& loader,
                                   BoundLaunch baseline, const StressInput& input, double timeout)
    : gpu_(gpu),
      workspace_(workspace),
      loader_(loader),
      baseline_(baseline),
      input_(input),
      timeout_(timeout),
      baseline_us_(run(baseline, input)),
      checksums_(workspace.checksums()) {}

double OutputComparison::run(BoundLaunch bound, const StressInput& input) {
  loader_.load(bound.launch, input);
  return workspace_.run(bound.kernel, bound.launch, timeout_);
}

void OutputComparison::keep_expected_outputs() {
  loader_.load(baseline_.launch, input_);
  std::map<std::size_t, cuda::SampledValues> before;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (loader_.get_buffers()[i].is_written && buffers_[i].comparison != Comparison::none)
      before[i] =
          cuda::sample_values(gpu_, buffers_[i], workspace_.address(i), workspace_.count(i));
  }
  workspace_.run(baseline_.kernel, baseline_.launch, timeout_);
  expected_.emplace();
  for (const auto& [i, picks] : before) {
    expected_->try_emplace(i, gpu_, buffers_[i], workspace_.address(i), workspace_.count(i), picks)
        .first->second.store_copy(workspace_.address(i));
  }
}

void OutputComparison::set_tolerance(std::size_t buffer, double factor) {
  cuda::ExpectedOutput& expected = expected_->at(buffer);
  expected.allow_multiple(expected.count_terms(buffers_, baseline_.launch.counts),
                          base_tolerance_factor * factor);
}

/// Measures the outputs that are currently in the workspace.
OutputComparison::Deviations OutputComparison::measure_deviations() {
  Deviations deviations;
  for (const auto& [i, expected] : *expected_) {
    const auto count_differences = [&](double factor) {
      set_tolerance(i, factor);
      return expected.count_differences(workspace_.address(i), workspace_.count(i));
    };
    Deviation deviation{count_differences(1)};
    if (deviation.count == 0) continue;
    do {
      deviation.tolerance_factor *= tolerance_step;
    } while (deviation.tolerance_factor <= max_tolerance_factor &&
             count_differences(deviation.tolerance_factor) > 0);
    deviations[i] = deviation;
  }
  return deviations;
}

const OutputComparison::Deviations& OutputComparison::get_noise(bool is_perturbed) {
  if (!noise_.contains(is_perturbed)) {
    StressInput input = input_;
    input.is_perturbed = is_perturbed;
    run(baseline_, input);
    noise_[is_perturbed] = measure_deviations();
  }
  return noise_[is_perturbed];
}

bool OutputComparison::is_noise(std::size_t buffer, const Deviation& deviation,
                                bool allows_rounding) {
  const bool has_only_floats =
      std::ranges::all_of(buffers_[buffer].fields, is_floating, &Field::scalar);
  for (const bool is_perturbed : {false, true}) {
    if (is_perturbed && !(allows_rounding && has_only_floats)) break;
    const Deviations& noise = get_noise(is_perturbed);
    const auto own = noise.find(buffer);
    if (own != noise.end() &&
        static_cast<double>(deviation.count) <=
            noise_margin * static_cast<double>(own->second.count) &&
        deviation.tolerance_factor <= noise_margin * own->second.tolerance_factor)
      return true;
  }
  return false;
}

std::optional<std::string> OutputComparison::find_difference(BoundLaunch candidate,
                                                             bool allows_rounding) {
  run(candidate, input_);
  const std::vector<cuda::Word> checksums = workspace_.checksums();
  bool is_identical = true;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (checksums[i] == checksums_[i] || buffers_[i].comparison == Comparison::none) continue;
    is_identical = false;
    if (!loader_.get_buffers()[i].is_written &&
        candidate.launch.counts[i] == baseline_.launch.counts[i])
      return fmt::format("changed '{}', which the baseline leaves as it is", buffers_[i].name);
  }
  if (is_identical) return std::nullopt;
  if (!expected_) {
    keep_expected_outputs();
    run(candidate, input_);
  }
  // Measuring the noise overwrites the candidate's output, so its messages are formatted first.
  const Deviations deviations = measure_deviations();
  std::map<std::size_t, std::optional<std::string>> messages;
  for (const auto& [i, deviation] : deviations) {
    set_tolerance(i, 1);
    messages[i] = expected_->at(i).difference(workspace_.address(i), workspace_.count(i));
  }
  for (const auto& [i, deviation] : deviations) {
    if (messages[i] && !is_noise(i, deviation, allows_rounding)) return messages[i];
  }
  return std::nullopt;
}

}  // namespace cutune::device
