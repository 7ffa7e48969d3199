// The remaining candidate launches and their ranking.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "device/worker/supervisor.h"

namespace cutune {

/// A launch slower than the fastest by this ratio after a few samples cannot become the best.
constexpr double max_candidate_time_ratio = 1.03;
constexpr double unlimited_time_ratio = std::numeric_limits<double>::infinity();
constexpr std::size_t max_candidate_count = 32;

struct TimedCandidate {
  Runnable runnable;
  double estimated_time_us = 0;
  std::vector<double> samples;
  bool is_ineligible = false;  ///< Keeps its time but cannot be the best.

  double microseconds() const;
  double get_min_time_us() const;
  double get_max_time_us() const;
  void clear_samples();
};

/// Keyed by trial index.
using SampleSizes = std::map<std::size_t, SampleSize>;

class CandidateRanking {
 public:
  void add(std::size_t trial, TimedCandidate timed_candidate) {
    candidates_[trial] = std::move(timed_candidate);
  }
  void remove(std::size_t trial) { candidates_.erase(trial); }
  bool has(std::size_t trial) const { return candidates_.contains(trial); }
  TimedCandidate& at(std::size_t trial) { return candidates_.at(trial); }
  const TimedCandidate& at(std::size_t trial) const { return candidates_.at(trial); }
  bool is_trial_ineligible(std::size_t trial) const {
    return has(trial) && at(trial).is_ineligible;
  }

  /// Returns the trials within `margin` times the fastest, fastest first.
  std::vector<std::size_t> get_fastest_trials(double margin, std::size_t most) const;

  std::vector<std::size_t> get_top_candidates() const {
    return get_fastest_trials(max_candidate_time_ratio, max_candidate_count);
  }
  /// Returns as many top candidates as fit in a confirmation round. For expensive launches, these
  /// are the fastest and those whose samples show that they could be clearly faster.
  std::vector<std::size_t> select_confirmation_set() const;
  /// Returns the fastest trial and, for expensive launches, its ties. The best is confirmed once
  /// any of them has been in a confirmation round.
  std::vector<std::size_t> get_best_candidates() const;
  /// Returns the `trials` that are too long and too far behind the fastest to be worth more
  /// samples.
  std::set<std::size_t> find_dominated_trials(const std::vector<std::size_t>& trials) const;

  /// Launches with similar times get samples of the same length, so that they are comparable.
  SampleSizes sample_sizes(const std::vector<std::size_t>& trials) const;
  /// Returns the total time of one sample of each of `trials`.
  double round_us(const std::vector<std::size_t>& trials, const SampleSizes& sizes) const;

  /// Drops the launches that will not be needed again, and returns the code hashes of the rest.
  std::set<std::string> prune_slow_trials();

 private:
  std::map<std::size_t, TimedCandidate> candidates_;
};

}  // namespace cutune
