#include "tuning/best_selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

namespace cutune {

bool differs_only_in_block(const Trial& trial, const Trial& other) {
  return std::ranges::all_of(trial.parameters, [&](const auto& entry) {
    return is_block_name(entry.first) || other.parameters.at(entry.first) == entry.second;
  });
}

void copy_results_to_duplicates(Result& result) {
  for (Trial& trial : result.trials) {
    if (!trial.same_as) continue;
    const Trial& ran = result.trials[*trial.same_as];
    trial.status = ran.status;
    trial.reason = ran.reason;
    trial.occupancy = ran.occupancy;
    trial.timing = ran.timing;
    // The duplicate may be a different launch at another size, so it does not count as confirmed.
    if (trial.timing) trial.timing->is_confirmed = false;
    trial.profile = ran.profile;
    trial.size_limit = ran.size_limit;
    trial.unverified_reason = ran.unverified_reason;
  }
}

std::optional<std::size_t> occupancy_choice(const Result& result) {
  if (!result.is_exhaustive || !result.baseline().parameters.contains("block_x"))
    return std::nullopt;
  const DeviceLimits& limits = result.device.limits;
  std::optional<std::size_t> choice;
  int blocks = 0;
  std::tuple<std::int64_t, std::int64_t, std::int64_t, std::int64_t> highest;
  for (std::size_t i = 0; i < result.trials.size(); ++i) {
    const Trial& trial = result.trials[i];
    if (!trial.occupancy || !differs_only_in_block(trial, result.baseline())) continue;
    const Dim3& block = trial.shape.block;
    // The API returns only a thread count, which is typically arranged in rows one warp wide.
    const std::tuple merit{volume(block) * trial.occupancy->blocks_per_sm, volume(block),
                           -std::abs(block[0] - limits.warp_size), -std::abs(block[1] - block[2])};
    ++blocks;
    if (choice && merit <= highest) continue;
    choice = i;
    highest = merit;
  }
  return blocks > 1 ? choice : std::nullopt;
}

void choose_best(Result& result, const std::function<bool(std::size_t)>& may_win) {
  const std::vector<Trial>& trials = result.trials;
  std::vector<std::size_t> ranking;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].timing && may_win(i)) ranking.push_back(i);
  }
  if (ranking.empty()) return;
  std::ranges::stable_sort(ranking, {}, [&](std::size_t i) { return median_us(trials[i]); });
  const auto finalist =
      std::ranges::find_if(ranking, [&](std::size_t i) { return trials[i].timing->is_confirmed; });
  // A few noisy samples do not override a confirmation round, but a far faster launch from an
  // incomplete run does.
  const bool holds =
      finalist != ranking.end() &&
      median_us(trials[*finalist]) <= sampling_noise_ratio * median_us(trials[ranking.front()]);
  result.best = holds ? *finalist : ranking.front();
  find_ties(result, may_win);
}

void find_ties(Result& result, const std::function<bool(std::size_t)>& may_win) {
  const std::vector<Trial>& trials = result.trials;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (i == result.best || !trials[i].timing || !may_win(i)) continue;
    // A wide interval from a few samples is no evidence of a tie.
    const Estimate slowdown = time_ratio(trials[i], trials[*result.best]);
    if ((trials[i].timing->is_confirmed ? slowdown.low : slowdown.value) <= tie_margin)
      result.ties.push_back(i);
  }
  std::ranges::stable_sort(result.ties, {}, [&](std::size_t i) { return median_us(trials[i]); });
}

bool is_baseline_block_the_only_valid_one(const Result& result) {
  bool any_wrong = false;
  for (const Trial& trial : result.trials) {
    // A native plugin's block and resources are known only once its run has passed.
    if (!trial.resources || trial.shape.block == result.baseline().shape.block) continue;
    if (trial.passed_check) return false;
    any_wrong |= trial.status >= Status::wrong_output;
  }
  return any_wrong;
}

bool is_block_predicted_to_fail(const Result& result, const Dim3& block) {
  constexpr int enough_crashes = 3;
  const Dim3& usual = result.baseline().shape.block;
  if (block == usual || !is_baseline_block_the_only_valid_one(result)) return false;
  const auto directions = [&](const Dim3& other) {
    return std::tuple{other[0] <=> usual[0], other[1] <=> usual[1], other[2] <=> usual[2]};
  };
  return enough_crashes <= std::ranges::count_if(result.trials, [&](const Trial& trial) {
           return trial.status >= Status::crashed &&
                  directions(trial.shape.block) == directions(block);
         });
}

std::string format_no_valid_trial_error(const Result& result) {
  std::map<Status, std::size_t> counts;
  for (const Trial& trial : result.trials) {
    if (trial.status != Status::ok) ++counts[trial.status];
  }
  if (counts.empty()) return "no configuration that ran may be recommended";
  const auto most =
      std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  const Trial& example = *std::ranges::find(result.trials, most->first, &Trial::status);
  return fmt::format("none of {} configurations is valid; {} end in {}, as {} does: {}",
                     result.trials.size(), most->second, get_name(most->first),
                     to_text(example.parameters), example.reason);
}

}  // namespace cutune
