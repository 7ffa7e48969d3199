#include "tuning/candidate_ranking.h"

#include <algorithm>

#include "core/statistics.h"
#include "tuning/best_selection.h"

namespace cutune {
namespace {

// The same in every round, since a sample's length changes a time of a microsecond or two by 2%.
constexpr double sample_us = 220;
// Two samples give an interval, and a third a far narrower one, which a dominated trial does not
// need.
constexpr double slow_launch_us = 800;
constexpr double clear_loser_margin = 1.25;
constexpr std::size_t max_confirmation_set_size = 6;
// Confirming a candidate costs five launches. Above this time, resolving ties is not worth that.
constexpr double costly_launch_us = 200'000;

bool is_costly(const TimedCandidate& timed_candidate) {
  return timed_candidate.microseconds() > costly_launch_us;
}

}  // namespace

double TimedCandidate::microseconds() const {
  if (samples.empty()) return estimated_time_us;
  return samples.size() == 1 ? samples.front() : compute_median(samples).value;
}

double TimedCandidate::get_min_time_us() const {
  return samples.empty() ? estimated_time_us : std::ranges::min(samples);
}

double TimedCandidate::get_max_time_us() const {
  return samples.empty() ? estimated_time_us : std::ranges::max(samples);
}

void TimedCandidate::clear_samples() {
  estimated_time_us = microseconds();
  samples.clear();
}

std::vector<std::size_t> CandidateRanking::get_fastest_trials(double margin,
                                                              std::size_t most) const {
  std::vector<std::pair<double, std::size_t>> ranking;
  for (const auto& [trial, timed_candidate] : candidates_) {
    if (!timed_candidate.is_ineligible) ranking.emplace_back(timed_candidate.microseconds(), trial);
  }
  std::ranges::sort(ranking);
  std::vector<std::size_t> trials;
  for (const auto& [microseconds, trial] : ranking) {
    // Noise only adds time, so a launch's minimum sample indicates its best possible time.
    if (trials.size() < most && at(trial).get_min_time_us() <= margin * ranking.front().first)
      trials.push_back(trial);
  }
  return trials;
}

std::vector<std::size_t> CandidateRanking::select_confirmation_set() const {
  std::vector<std::size_t> trials =
      get_fastest_trials(max_candidate_time_ratio, max_confirmation_set_size);
  if (trials.empty() || !is_costly(at(trials.front()))) return trials;
  const std::size_t leader = trials.front();
  std::erase_if(trials, [&](std::size_t trial) {
    return trial != leader &&
           tie_margin * at(trial).get_min_time_us() >= at(leader).get_max_time_us();
  });
  return trials;
}

std::vector<std::size_t> CandidateRanking::get_best_candidates() const {
  std::vector<std::size_t> trials = get_fastest_trials(tie_margin, candidates_.size());
  if (trials.empty()) return trials;
  const TimedCandidate& leader = at(trials.front());
  if (!is_costly(leader)) return {trials.front()};
  std::erase_if(trials, [&](std::size_t trial) {
    return at(trial).microseconds() > tie_margin * leader.microseconds();
  });
  return trials;
}

std::set<std::size_t> CandidateRanking::find_dominated_trials(
    const std::vector<std::size_t>& trials) const {
  std::set<std::size_t> losers;
  for (const std::size_t trial : trials) {
    if (has(trial) && at(trial).microseconds() > slow_launch_us) losers.insert(trial);
  }
  for (const std::size_t close : get_fastest_trials(clear_loser_margin, candidates_.size()))
    losers.erase(close);
  return losers;
}

SampleSizes CandidateRanking::sample_sizes(const std::vector<std::size_t>& trials) const {
  double fastest = unlimited_time_ratio;
  for (const std::size_t trial : trials) fastest = std::min(fastest, at(trial).microseconds());
  SampleSizes sizes;
  for (const std::size_t trial : trials) {
    const double own = at(trial).microseconds();
    sizes[trial] = {compute_launch_count(own < 2 * fastest ? fastest : own, sample_us),
                    own > long_launch_us};
  }
  return sizes;
}

double CandidateRanking::round_us(const std::vector<std::size_t>& trials,
                                  const SampleSizes& sizes) const {
  double sum = 0;
  for (const std::size_t trial : trials) sum += sizes.at(trial).launches * at(trial).microseconds();
  return sum;
}

std::set<std::string> CandidateRanking::prune_slow_trials() {
  const std::vector<std::size_t> front =
      get_fastest_trials(unlimited_time_ratio, 2 * max_candidate_count);
  std::set<std::string> needed;
  for (const std::size_t trial : front) needed.insert(at(trial).runnable.launch.code_hash);
  const std::string baseline_code = has(0) ? at(0).runnable.launch.code_hash : "";
  needed.insert(baseline_code);
  std::erase_if(candidates_, [&](const auto& entry) {
    return !needed.contains(entry.second.runnable.launch.code_hash);
  });
  return needed;
}

}  // namespace cutune
