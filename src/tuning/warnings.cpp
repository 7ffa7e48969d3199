#include "tuning/warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "job/instance.h"
#include "tuning/best_selection.h"

namespace cutune {
namespace {

constexpr double drift_limit = 0.03;
constexpr double throttled_fraction = 0.85;
constexpr double stolen_limit = 0.1;
constexpr double noise_limit = 0.02;

std::size_t measured_as(const Result& result, std::size_t trial) {
  return result.trials[trial].same_as.value_or(trial);
}

/// Whether some trials differ only in `parameter`, and all of those had the same code and launch.
bool changed_nothing(const Result& result, const std::string& parameter) {
  std::map<std::string, std::size_t> by_other_values;
  bool was_varied = false;
  for (std::size_t i = 0; i < result.trials.size(); ++i) {
    Scope others = result.trials[i].parameters;
    others.erase(parameter);
    const auto [first, is_new] = by_other_values.emplace(to_text(others), i);
    if (is_new || result.trials[i].status == Status::illegal) continue;
    if (measured_as(result, i) != measured_as(result, first->second)) return false;
    was_varied = true;
  }
  return was_varied;
}

void add_unverified_trial_warnings(Result& result) {
  const Trial& best = result.trials[*result.best];
  const Trial* unverified = nullptr;
  const Trial* unchecked = nullptr;
  for (const Trial& trial : result.trials | std::views::drop(1)) {
    if (!trial.timing || trial.same_as || !trial.size_limit.empty()) continue;
    const Trial*& fastest = trial.unverified_reason.empty() ? unchecked : unverified;
    if (median_us(trial) < median_us(fastest ? *fastest : best)) fastest = &trial;
  }
  if (unverified && time_ratio(best, *unverified).value > tie_margin) {
    result.warnings.push_back(
        {"unverified_faster",
         fmt::format("{} is {:.2f} times as fast as the best, but could not be verified: {}.",
                     to_text(unverified->parameters), time_ratio(best, *unverified).value,
                     unverified->unverified_reason)});
  }
  if (unchecked && median_us(*unchecked) * sampling_noise_ratio < median_us(best)) {
    const char* cause =
        result.interrupted
            ? "the run was interrupted before it was verified. Finish it with --resume"
            : "so many faster ones failed their checks that it was not verified. "
              "Rule those out with --where, and tune again";
    result.warnings.push_back(
        {"unchecked_faster", fmt::format("{} is faster than the best, but {}.",
                                         to_text(unchecked->parameters), cause)});
  }
}

}  // namespace

void add_device_warnings(Result& result, double preempted_fraction) {
  if (!result.clock) return;
  const auto [lowest, highest] = *result.clock;
  if (lowest < (1 - drift_limit) * highest) {
    result.warnings.push_back(
        {"clock_drift",
         fmt::format(
             "The SM clock moved between {:.0f} and {:.0f} MHz, more than {:.0f}%. Finalists "
             "took turns, so their ranking holds, but times depend on power and temperature.",
             lowest, highest, 100 * drift_limit)});
  }
  if (highest < throttled_fraction * result.device.clock_mhz) {
    result.warnings.push_back(
        {"clock_low", fmt::format("The SM clock stayed at or below {:.0f} MHz, of a rated {:.0f}. "
                                  "`nvidia-smi -q -d PERFORMANCE` says what holds it back.",
                                  highest, result.device.clock_mhz)});
  }
  if (preempted_fraction > stolen_limit) {
    result.warnings.push_back(
        {"gpu_shared",
         fmt::format("Another process took {:.0f}% of the GPU's time, so times may be "
                     "too long. Tune again when `nvidia-smi` shows the GPU idle.",
                     100 * preempted_fraction)});
  }
}

void add_unused_parameter_warnings(Result& result) {
  const auto is_shared = [](const Trial& trial) { return trial.same_as.has_value(); };
  if (std::ranges::none_of(result.trials, is_shared) ||
      std::ranges::count(result.warnings, "unused_parameter", &Warning::kind) > 0)
    return;
  for (const std::string& name : result.parameter_names) {
    const bool is_cap = name == "max_registers";
    if ((is_launch_setting(name) && !is_cap) || !changed_nothing(result, name)) continue;
    const std::string advice =
        is_cap
            ? "The kernel needs no more, or has __launch_bounds__, which overrides the cap."
            : fmt::format("If only host code uses it, as the block's size, give --block {}.", name);
    result.warnings.push_back(
        {"unused_parameter",
         fmt::format(
             "The values of {} that were tried all gave the same machine code and launch. {}", name,
             advice)});
  }
}

void add_trial_warnings(Result& result, bool has_source) {
  if (!result.best) return;
  const Trial& best = result.trials[*result.best];
  const auto [time, low, high] = best.timing->microseconds;
  // Launches of a microsecond or two vary by more than 2% in the timer's last digits alone.
  constexpr double timer_noise_us = 0.1;
  if (!result.interrupted && (high - low) / 2 > std::max(noise_limit * time, timer_noise_us)) {
    result.warnings.push_back(
        {"noisy",
         fmt::format("The best time is only known to ±{:.1f}%, over the limit of ±{:.0f}%. The "
                     "kernel's time varies, or something else uses the GPU.",
                     50 * (high - low) / time, 100 * noise_limit)});
  }
  const Trial* limited = nullptr;
  for (const Trial& trial : result.trials) {
    if (!trial.size_limit.empty() && trial.timing &&
        median_us(trial) < median_us(limited ? *limited : best))
      limited = &trial;
  }
  if (limited && time_ratio(best, *limited).value > tie_margin) {
    result.warnings.push_back(
        {"size_limited",
         fmt::format(
             "{} is {:.2f} times as fast as the best at this size, but is not recommended: it {}",
             to_text(limited->parameters), time_ratio(best, *limited).value, limited->size_limit)});
  }
  add_unverified_trial_warnings(result);
  if (!is_baseline_block_the_only_valid_one(result)) return;
  result.warnings.push_back(
      {"needs_its_block",
       has_source
           ? "Every other block size that was tried failed, so the kernel depends on its block "
             "size. If a constant such as TILE holds it, tune that: --param TILE=8,16,32 --block "
             "TILE,TILE. If each block writes a partial result, compare totals: --compare "
             "NAME=total."
           : result.kernel +
                 ": this kernel needs its block size. Every other one that was tried failed. "
                 "To tune the constants that go with it, give --source FILE.cu."});
}

}  // namespace cutune
