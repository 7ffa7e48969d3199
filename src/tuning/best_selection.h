// Derived from the trials: the best, its ties, the occupancy API's choice and which blocks fail.
#pragma once

#include <functional>
#include <optional>

#include "core/result.h"

namespace cutune {

/// Below this time ratio, the order of two launches varies between days or GPUs.
constexpr double tie_margin = 1.005;
/// Maximum ratio of a launch's true time to its median over the screening samples.
constexpr double sampling_noise_ratio = 1.05;

bool differs_only_in_block(const Trial& trial, const Trial& other);

/// Copies the outcome of each executed trial to the trials with identical code and launch.
void copy_results_to_duplicates(Result& result);

/// Among the baseline's parameters, the largest block of the highest occupancy, which is the rule
/// of cudaOccupancyMaxPotentialBlockSize. Returns nullopt if the search left some block sizes
/// untried.
std::optional<std::size_t> occupancy_choice(const Result& result);

/// Selects the fastest confirmed trial that `may_win`, unless another such trial is faster by more
/// than sampling noise or no confirmation round ran. Also finds its ties.
void choose_best(Result& result, const std::function<bool(std::size_t)>& may_win);

/// Finds the ties of `result`, which must have a best.
void find_ties(Result& result, const std::function<bool(std::size_t)>& may_win);

/// Whether at least one other block size has run, and all of those were incorrect.
bool is_baseline_block_the_only_valid_one(const Result& result);

/// Whether only the baseline's block has passed, and several that differ from it in the same
/// directions as `block` have crashed or overrun.
bool is_block_predicted_to_fail(const Result& result, const Dim3& block);

/// "none of 32 configurations was valid ...", with the most common reason.
std::string format_no_valid_trial_error(const Result& result);

}  // namespace cutune
