#include "tuning/trial_scheduler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "device/api/sampling.h"
#include "formats/journal_keys.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t checks_at_a_time = 4;
// Below this, the time of a single launch is mostly measurement overhead.
constexpr double roughest_us = 25;
constexpr int narrowing_rounds = 3;

// A confirmation round ends when each interval is this narrow, or when more samples cost too much.
constexpr double target_precision = 0.003;
constexpr int min_confirmation_rounds = 8;
constexpr int min_slow_confirmation_rounds = 3;
constexpr int max_confirmation_rounds = 30;
constexpr double final_us = 500'000;

constexpr double clock_glance_us = 100;
// Longer than the time slice of a process that shares the GPU.
constexpr double sharing_watch_us = 5000;

/// The blocks likeliest to work are powers of two near the baseline's, and they are checked first.
std::pair<bool, double> strangeness(const Dim3& block, const Dim3& usual) {
  std::pair<bool, double> result;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto size = static_cast<std::uint64_t>(std::max<std::int64_t>(block[axis], 1));
    result.first |= !std::has_single_bit(size);
    result.second += std::abs(std::log2(
        static_cast<double>(size) / static_cast<double>(std::max<std::int64_t>(usual[axis], 1))));
  }
  return result;
}

bool is_precise(const Trial& trial) {
  if (!trial.timing) return true;
  const auto [median, low, high] = trial.timing->microseconds;
  return (high - low) / 2 <= target_precision * median;
}

}  // namespace

void TrialScheduler::evaluate_batch(
    std::vector<PlannedLaunch> batch,
    const std::function<bool(const Dim3&)>& is_block_predicted_to_fail) {
  if (!result_.trials.empty()) {
    std::ranges::stable_sort(batch, {}, [&](const PlannedLaunch& planned) {
      return strangeness(planned.trial.shape.block, result_.baseline().shape.block);
    });
  }
  std::vector<std::size_t> entered;
  try {
    for (auto next = batch.begin(); next != batch.end();) {
      std::vector<PlannedLaunch> few;
      for (; next != batch.end() && few.size() < checks_at_a_time * worker_pool_.size(); ++next) {
        if (!next->runnable || !is_block_predicted_to_fail(next->trial.shape.block))
          few.push_back(std::move(*next));
      }
      const std::vector<std::size_t> fresh = register_trials(few);
      entered.insert(entered.end(), fresh.begin(), fresh.end());
      check(fresh);
      trial_cache_.flush();
    }
    screen(entered);
    append_to_journal(entered);
  } catch (const Interrupted&) {
    for (const std::size_t trial : entered) {
      if (!result_.trials[trial].timing) ranking_.remove(trial);
    }
    append_to_journal(entered);
    throw;
  }
  // Keeps memory usage bounded.
  worker_pool_.unload_kernels_except(ranking_.prune_slow_trials());
}

std::vector<std::size_t> TrialScheduler::register_trials(std::span<PlannedLaunch> batch) {
  std::vector<std::size_t> entered;
  for (PlannedLaunch& planned : batch) {
    auto& [trial, runnable] = planned;
    const std::size_t index = result_.trials.size();
    if (runnable) {
      const auto [first, is_new] =
          first_trial_by_hash_.try_emplace(formats::compute_launch_hash(runnable->launch), index);
      runnable->worker_index = index;
      if (!is_new) {
        trial.same_as = first->second;
      } else if (!trial_cache_.restore_trial(runnable->launch, trial)) {
        ranking_.add(index, {std::move(*runnable)});
        entered.push_back(index);
      } else if (trial.timing) {
        ranking_.add(index, {.runnable = std::move(*runnable),
                             .estimated_time_us = median_us(trial),
                             .is_ineligible = longest_launch_us(trial) > max_launch_us_});
      }
    }
    result_.trials.push_back(std::move(trial));
  }
  return entered;
}

bool TrialScheduler::apply_reply_status(std::size_t index, const Reply& reply) {
  if (reply.status == Status::ok) return true;
  Trial& trial = result_.trials[index];
  trial.status = reply.status;
  trial.reason = reply.reason;
  trial.timing.reset();
  trial.passed_check = false;
  if (!reply.is_external_termination)
    trial_cache_.record_trial(ranking_.at(index).runnable.launch, trial);
  ranking_.remove(index);
  return false;
}

void TrialScheduler::reject(std::size_t index, Status status, const std::string& reason) {
  apply_reply_status(index, {.status = status, .reason = reason});
  trial_cache_.flush();
}

void TrialScheduler::check(const std::vector<std::size_t>& trials) {
  std::vector<const Runnable*> runnables;
  runnables.reserve(trials.size());
  for (const std::size_t trial : trials) runnables.push_back(&ranking_.at(trial).runnable);
  const std::vector<Reply> replies = worker_pool_.check(runnables);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (apply_reply_status(trials[i], replies[i])) record(trials[i], *replies[i].checked);
  }
}

void TrialScheduler::record(std::size_t index, const CheckedLaunch& checked) {
  Trial& trial = result_.trials[index];
  ranking_.at(index).estimated_time_us = checked.microseconds;
  trial.passed_check = true;
  trial.profile = checked.profile;
  if (checked.main_kernel) {
    trial.shape = checked.main_kernel->shape;
    trial.resources = checked.main_kernel->resources;
    trial.occupancy = compute_occupancy(trial.shape, *trial.resources, result_.device.limits);
  }
  if (checked.blocks_per_sm > 0) trial.occupancy->blocks_per_sm = checked.blocks_per_sm;
  if (checked.profile) enforce_max_launch_time(index, checked.profile->longest_launch_us);
  for (const double microseconds : checked.samples)
    add_sample(index, {microseconds, "flush"}, false);
}

void TrialScheduler::enforce_max_launch_time(std::size_t trial, double microseconds) {
  if (microseconds <= max_launch_us_) return;
  if (trial == 0) {
    ranking_.at(trial).is_ineligible = true;
    return;
  }
  apply_reply_status(trial,
                     {.status = Status::illegal,
                      .reason = fmt::format("a launch takes {:.4g} ms, over the limit of {:g} ms",
                                            microseconds / 1000, max_launch_us_ / 1000)});
}

std::vector<std::size_t> TrialScheduler::remove_dominated_trials(
    std::vector<std::size_t> trials) const {
  const std::set<std::size_t> losers = ranking_.find_dominated_trials(trials);
  std::erase_if(trials,
                [&](std::size_t trial) { return !ranking_.has(trial) || losers.contains(trial); });
  return trials;
}

void TrialScheduler::screen(std::vector<std::size_t> trials) {
  std::erase_if(trials, [&](std::size_t trial) {
    return !ranking_.has(trial) || result_.trials[trial].timing;
  });
  std::vector<std::size_t> short_ones = trials;
  std::erase_if(short_ones, [&](std::size_t trial) {
    return ranking_.at(trial).estimated_time_us > roughest_us;
  });
  run_round(short_ones, ranking_.sample_sizes(short_ones), false);
  std::erase_if(trials, [&](std::size_t trial) { return !ranking_.has(trial); });
  for (const std::size_t trial : trials) ranking_.at(trial).clear_samples();
  auto launches = ranking_.sample_sizes(trials);
  for (const std::size_t loser : ranking_.find_dominated_trials(trials))
    launches.at(loser).rough = true;
  run_round(trials, launches, false);
  run_round(trials, launches, false);
  run_round(remove_dominated_trials(trials), launches, false);
}

void TrialScheduler::run_round(std::vector<std::size_t> trials, const SampleSizes& launches,
                               bool is_final) {
  std::erase_if(trials, [&](std::size_t trial) { return !ranking_.has(trial); });
  if (trials.empty()) return;
  // A new order in each round, so that no launch always follows a high-power one.
  std::ranges::shuffle(trials, random_);
  std::vector<SampleRequest> orders;
  orders.reserve(trials.size());
  for (const std::size_t trial : trials)
    orders.push_back({&ranking_.at(trial).runnable, launches.at(trial)});
  const std::vector<Reply> replies = worker_pool_.sample(orders);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (apply_reply_status(trials[i], replies[i]))
      add_sample(trials[i], *replies[i].sample, is_final);
  }
  read_clock(clock_glance_us);
}

void TrialScheduler::add_sample(std::size_t index, const Sample& sample, bool is_final) {
  std::vector<double>& samples = ranking_.at(index).samples;
  samples.push_back(sample.microseconds);
  if (samples.size() < 2) return;
  Trial& trial = result_.trials[index];
  trial.status = Status::ok;
  trial.resumed = false;
  trial.timing = {compute_median(samples), samples.size(), sample.method, is_final};
  if (trial.profile) {
    // Use the minimum, since a delayed host says nothing about the plugin.
    double& enqueue_us = trial.profile->enqueue_us;
    enqueue_us = std::min(enqueue_us > 0 ? enqueue_us : unlimited_time_ratio, sample.enqueue_us);
  }
  enforce_max_launch_time(index, longest_launch_us(trial));
}

void TrialScheduler::read_clock(double microseconds) {
  const ClockReading reading = worker_pool_.get_primary_worker().read_clock(microseconds);
  const ClockRange seen = result_.clock.value_or(ClockRange{reading.mhz, reading.mhz});
  result_.clock = {std::min(seen.lowest_mhz, reading.mhz), std::max(seen.highest_mhz, reading.mhz)};
  if (microseconds >= sharing_watch_us)
    preempted_fraction_ = std::max(preempted_fraction_, reading.preempted_fraction);
}

void TrialScheduler::append_to_journal(const std::vector<std::size_t>& trials) {
  for (const std::size_t trial : trials) {
    if (ranking_.has(trial))
      trial_cache_.record_trial(ranking_.at(trial).runnable.launch, result_.trials[trial]);
  }
  trial_cache_.flush();
}

bool TrialScheduler::has_confirmed_best() const {
  const auto is_old = [&](std::size_t trial) { return result_.trials[trial].resumed; };
  const auto had_final = [&](std::size_t trial) {
    const std::optional<Timing>& timing = result_.trials[trial].timing;
    return timing && timing->is_confirmed;
  };
  return std::ranges::all_of(ranking_.get_top_candidates(), is_old) &&
         std::ranges::any_of(ranking_.get_best_candidates(), had_final);
}

void TrialScheduler::resample_top_candidates() {
  const std::vector<std::size_t> top_candidates = ranking_.get_top_candidates();
  if (top_candidates.size() == ranking_.select_confirmation_set().size() || has_confirmed_best())
    return;
  const auto launches = ranking_.sample_sizes(top_candidates);
  const double each_us = ranking_.round_us(top_candidates, launches);
  for (int rounds = 1; rounds <= narrowing_rounds && rounds * each_us <= final_us; ++rounds)
    run_round(top_candidates, launches, false);
  append_to_journal(top_candidates);
}

std::map<std::size_t, double> TrialScheduler::measure_without_recording(
    const std::vector<std::size_t>& trials) {
  const auto launches = ranking_.sample_sizes(trials);
  std::vector<SampleRequest> orders;
  for (int round = 0; round < narrowing_rounds; ++round) {
    for (const std::size_t trial : trials)
      orders.push_back({&ranking_.at(trial).runnable, launches.at(trial)});
  }
  const std::vector<Reply> replies = worker_pool_.sample(orders);
  std::map<std::size_t, std::vector<double>> samples;
  for (std::size_t i = 0; i < replies.size(); ++i) {
    if (replies[i].sample)
      samples[trials[i % trials.size()]].push_back(replies[i].sample->microseconds);
  }
  std::map<std::size_t, double> medians;
  for (const auto& [trial, times] : samples) {
    if (times.size() == narrowing_rounds) medians[trial] = compute_median(times).value;
  }
  return medians;
}

void TrialScheduler::run_confirmation_round(const std::vector<std::size_t>& confirmation_set) {
  read_clock(sharing_watch_us);
  const auto launches = ranking_.sample_sizes(confirmation_set);
  for (const std::size_t trial : confirmation_set) ranking_.at(trial).clear_samples();
  for (int round = 0; round < min_slow_confirmation_rounds; ++round)
    run_round(confirmation_set, launches, true);
  // A far slower baseline must not use up the time needed to rank the top candidates.
  const std::vector<std::size_t> running = remove_dominated_trials(confirmation_set);
  const double each_us = ranking_.round_us(running, launches);
  for (int rounds = min_slow_confirmation_rounds + 1;
       rounds <= max_confirmation_rounds && rounds * each_us <= final_us; ++rounds) {
    run_round(running, launches, true);
    const auto precise = [&](std::size_t trial) { return is_precise(result_.trials[trial]); };
    if (rounds >= min_confirmation_rounds && std::ranges::all_of(running, precise)) break;
  }
  append_to_journal(confirmation_set);
}

}  // namespace cutune
