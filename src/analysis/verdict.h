// Why a result recommends its baseline.
#pragma once

#include <cstdint>

#include "core/result.h"

namespace cutune::analysis {

enum class Verdict : std::uint8_t {
  improved,           ///< The best is measurably faster than the baseline, or the baseline failed.
  nothing_tuned,      ///< No trial but the baseline was launched.
  faster_unverified,  ///< Each faster trial has an `unverified_reason` or a `size_limit`.
  baseline_fastest,
};

/// `result` must have a best.
Verdict get_verdict(const Result& result);

bool has_launched_alternative(const Result& result);

/// Whether trial `index` is timed, but a check excluded it from being the best or a tie.
bool is_trial_ineligible(const Result& result, std::size_t index);

/// Whether an ineligible trial is faster than `reference`, which must be timed, by more than a tie.
bool has_faster_ineligible_trial(const Result& result, const Trial& reference);

}  // namespace cutune::analysis
