#include "analysis/verdict.h"

#include <algorithm>
#include <ranges>

#include "core/evidence.h"

namespace cutune::analysis {

Verdict get_verdict(const Result& result) {
  if (!is_baseline_tied_with_best(result)) return Verdict::improved;
  if (!has_launched_alternative(result)) return Verdict::nothing_tuned;
  return has_faster_ineligible_trial(result, result.baseline()) ? Verdict::faster_unverified
                                                                : Verdict::baseline_fastest;
}

bool has_launched_alternative(const Result& result) {
  return std::ranges::any_of(result.trials | std::views::drop(1), [](const Trial& trial) {
    // With `launch_error` the driver rejected the launch, so the kernel never ran.
    return !trial.same_as && (trial.status == Status::ok || trial.status >= Status::wrong_output);
  });
}

bool is_trial_ineligible(const Result& result, std::size_t index) {
  const Trial& trial = result.trials[index];
  if (trial.status != Status::ok) return false;
  if (!trial.unverified_reason.empty()) return true;
  // A `size_limit` that only repeats a constraint does not make a trial ineligible.
  return !trial.size_limit.empty() && result.best && !is_best_or_tie(result, index) &&
         median_us(trial) < median_us(result.trials[*result.best]);
}

bool has_faster_ineligible_trial(const Result& result, const Trial& reference) {
  constexpr double max_tie_ratio = 1.005;
  for (std::size_t index = 0; index < result.trials.size(); ++index) {
    if (is_trial_ineligible(result, index) &&
        median_us(result.trials[index]) * max_tie_ratio < median_us(reference))
      return true;
  }
  return false;
}

}  // namespace cutune::analysis
