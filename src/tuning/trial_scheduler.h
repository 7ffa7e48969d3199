// Checks and times launches in interleaved rounds, with more samples for the top candidates.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <span>
#include <vector>

#include "device/worker/worker_pool.h"
#include "tuning/backends/planner.h"
#include "tuning/candidate_ranking.h"
#include "tuning/trial_cache.h"

namespace cutune {

class TrialScheduler {
 public:
  /// Adds its trials to `result`, and keeps their status and timing there up to date.
  /// A launch longer than `max_launch_us` is illegal, except the baseline, which becomes
  /// ineligible.
  TrialScheduler(WorkerPool& worker_pool, TrialCache& trial_cache, Result& result,
                 double max_launch_us)
      : worker_pool_(worker_pool),
        trial_cache_(trial_cache),
        result_(result),
        max_launch_us_(max_launch_us),
        random_(result.seed) {}

  /// Checks each new launch, then takes a few samples of those that pass. A block is skipped if
  /// `is_block_predicted_to_fail` returns true just before its check.
  void evaluate_batch(std::vector<PlannedLaunch> batch,
                      const std::function<bool(const Dim3&)>& is_block_predicted_to_fail);

  /// Takes more samples of the top candidates, if there are too many for a confirmation round.
  void resample_top_candidates();

  /// Discards the samples of `confirmation_set` and measures it again, to remove selection bias.
  void run_confirmation_round(const std::vector<std::size_t>& confirmation_set);

  /// Whether the journal holds a confirmation round with a best candidate, and no new trial is
  /// close.
  bool has_confirmed_best() const;

  /// Returns the median of a few unrecorded samples of each of `trials`. Omits those that fail.
  std::map<std::size_t, double> measure_without_recording(const std::vector<std::size_t>& trials);

  /// Rejects the timed trial at `index`, which failed a later check.
  void reject(std::size_t index, Status status, const std::string& reason);

  CandidateRanking& get_ranking() { return ranking_; }

  /// Returns the largest observed fraction of GPU time used by other processes.
  double preempted_fraction() const { return preempted_fraction_; }

 private:
  std::vector<std::size_t> register_trials(std::span<PlannedLaunch> batch);
  void check(const std::vector<std::size_t>& trials);
  std::vector<std::size_t> remove_dominated_trials(std::vector<std::size_t> trials) const;
  void screen(std::vector<std::size_t> trials);
  void run_round(std::vector<std::size_t> trials, const SampleSizes& launches, bool is_final);
  bool apply_reply_status(std::size_t index, const Reply& reply);
  void record(std::size_t index, const CheckedLaunch& checked);
  void add_sample(std::size_t index, const Sample& sample, bool is_final);
  void enforce_max_launch_time(std::size_t trial, double microseconds);
  void read_clock(double microseconds);
  void append_to_journal(const std::vector<std::size_t>& trials);

  WorkerPool& worker_pool_;
  TrialCache& trial_cache_;
  Result& result_;
  double max_launch_us_;
  std::mt19937_64 random_;
  std::map<std::string, std::size_t>
      first_trial_by_hash_;  ///< Keyed by hash, which is far smaller than a launch.
  CandidateRanking ranking_;
  double preempted_fraction_ = 0;
};

}  // namespace cutune
