#include "tuning/verification/verification.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "binary/ptx/analysis/coverage.h"
#include "tuning/verification/program_check.h"

namespace cutune::tuning {
namespace {

using device::TestDepth;

// A crash costs a new worker, so the search for a launch that is right at any size is bounded.
constexpr std::size_t max_crash_count = 24;
constexpr double max_tie_ratio = 1.01;
// A proof costs nothing, but a test costs some tens of launches.
constexpr std::size_t max_tested_trial_count = 8;

constexpr std::chrono::milliseconds screening_time_limit{250};
constexpr double max_screened_launch_us = 2000;

// The ends of a tested launch's size range. A prime below the second is still twice the job's size.
constexpr double min_size_scale = 1.0 / 32;
constexpr double max_size_scale = 2.2;
constexpr double max_scaled_launch_us = 50'000;

void widen_range(SizeRange& range, const Scope& variables) {
  for (auto& [name, min] : range.min) {
    const auto get = [](const Value& value) { return to_real(value).value_or(0); };
    const Value& value = variables.at(name);
    if (get(value) < get(min)) min = value;
    if (get(value) > get(range.max[name])) range.max[name] = value;
  }
}

}  // namespace

SizeRules make_size_rules(const Job& job) {
  SizeRules rules{.shared_bytes = job.launch.shared_bytes ? job.launch.shared_bytes->text() : ""};
  for (const Expression& constraint : job.constraints)
    rules.constraints.push_back(constraint.text());
  for (const Expression& axis : job.launch.block) rules.block.push_back(axis.text());
  return rules;
}

Verification::Verification(const VerificationContext& context, Supervisor& supervisor,
                           Compiler& compiler, TrialScheduler& scheduler, Result& result)
    : problem_(context.problem),
      program_(context.planner.get_program_launches()),
      supervisor_(supervisor),
      scheduler_(scheduler),
      ranking_(scheduler.get_ranking()),
      result_(result),
      analyses_(compiler, context.instance.limits().architecture()),
      tester_(supervisor, analyses_),
      other_sizes_(context.instance, context.make_planner, context.baseline_plan, context.reach,
                   supervisor, tester_, result),
      baseline_(context.baseline) {
  if (const auto kernel = program_ ? program_->get_source_kernel() : nullptr;
      kernel && baseline_.kernel->ptx.empty()) {
    Runnable stand_in{baseline_.launch, kernel};
    stand_in.launch.code_hash = kernel->code_hash;
    if (supervisor.check(stand_in).status == Status::ok) baseline_ = std::move(stand_in);
  }
  const bool is_provable =
      context.has_fixed_block || tester_.is_shape_independent(baseline_, baseline_);
  // It is assembled while the search runs.
  if (!is_provable && baseline_.kernel) analyses_.start_instrumenting(*baseline_.kernel);
  if (!has_failed(result.baseline()))
    result.trials.front().equivalence = is_provable ? Equivalence::proved : Equivalence::tested;
  if (!program_) return;
  for (ProgramLaunch& launch : program_->list_launches())
    result.holds_for.push_back(std::move(launch.group));
}

void Verification::prove_top_trials() {
  if (program_) return;
  for (const std::size_t index : select_top_trials({})) {
    if (tester_.is_proved(baseline_, ranking_.at(index).runnable))
      result_.trials[index].equivalence = Equivalence::proved;
  }
}

void Verification::load_own_size() {
  if (!std::exchange(holds_own_size_, true)) supervisor_.prepare(problem_);
}

std::vector<const Runnable*> Verification::get_runnables(
    const std::vector<std::size_t>& trials) const {
  std::vector<const Runnable*> runnables;
  runnables.reserve(trials.size());
  for (const std::size_t index : trials) runnables.push_back(&ranking_.at(index).runnable);
  return runnables;
}

/// Those that still lack their `equivalence`.
std::vector<std::size_t> Verification::select_top_trials(
    const std::vector<std::size_t>& confirmation_set) {
  const std::vector<std::size_t> front = ranking_.select_confirmation_set();
  std::set<std::size_t> selected(front.begin(), front.end());
  selected.insert(confirmation_set.begin(), confirmation_set.end());
  if (!front.empty() && ranking_.at(front.front()).microseconds() <= long_launch_us) {
    std::size_t tested_count = 0;
    for (const std::size_t index :
         ranking_.get_fastest_trials(max_tie_ratio, max_candidate_count)) {
      const auto known = evidence_.find(index);
      const bool is_cheap =
          !baseline_.kernel ||
          (known != evidence_.end() ? known->second.equivalence == Equivalence::proved
                                    : tester_.is_proved(baseline_, ranking_.at(index).runnable));
      if (is_cheap || ++tested_count <= max_tested_trial_count) selected.insert(index);
    }
  }
  std::erase_if(selected, [&](std::size_t index) {
    return !ranking_.has(index) || ranking_.is_trial_ineligible(index) ||
           result_.trials[index].equivalence != Equivalence::none;
  });
  return {selected.begin(), selected.end()};
}

void Verification::mark_unverified(std::size_t index, std::string reason) {
  result_.trials[index].unverified_reason = std::move(reason);
  ranking_.at(index).is_ineligible = true;
}

/// Gives false if there were none that had not been verified at the job's own size.
bool Verification::verify_new_top_trials(const std::vector<std::size_t>& top_trials) {
  std::vector<std::size_t> trials = top_trials;
  std::erase_if(trials, [&](std::size_t index) { return evidence_.contains(index); });
  if (trials.empty()) return false;
  const std::vector<const Runnable*> runnables = get_runnables(trials);
  if (!std::ranges::all_of(runnables, [&](const Runnable* runnable) {
        return !baseline_.kernel || tester_.is_proved(baseline_, *runnable);
      }))
    load_own_size();
  std::vector<Evidence> found = tester_.compare(baseline_, runnables, {TestDepth::thorough});
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Evidence& evidence = evidence_[trials[i]] = std::move(found[i]);
    crash_count_ += requires_worker_restart(evidence.status);
    if (evidence.status != Status::ok) {
      scheduler_.reject(trials[i], evidence.status, evidence.reason);
    } else if (evidence.equivalence == Equivalence::none) {
      mark_unverified(trials[i], evidence.reason);
    }
  }
  return true;
}

void Verification::verify_own_size() {
  while (crash_count_ < max_crash_count && verify_new_top_trials(select_top_trials({}))) {
  }
}

/// A failure at another size or launch leaves the trial its time.
void Verification::add_evidence(std::size_t index, Evidence evidence,
                                const std::string& failure_prefix) {
  crash_count_ += requires_worker_restart(evidence.status);
  if (evidence.status != Status::ok) {
    result_.trials[index].size_limit = failure_prefix + evidence.reason;
    ranking_.at(index).is_ineligible = true;
  } else if (evidence.equivalence == Equivalence::none) {
    mark_unverified(index, evidence.reason);
  }
  merge_evidence(evidence_.at(index), std::move(evidence));
}

void Verification::check_second_size(const SizedJob& job, const std::vector<std::size_t>& trials) {
  const std::string failure_prefix = fmt::format("fails at {}: ", to_text(job.changed_variables));
  std::vector<std::pair<std::size_t, Candidate>> candidates;
  for (const std::size_t index : trials) {
    Trial& trial = result_.trials[index];
    if (const Expression* constraint = job.instance->broken_constraint(trial.parameters)) {
      // The job itself rules it out at that size, so its user knows, and it stays in the race.
      trial.size_limit = fmt::format("only where {}", constraint->text());
    } else {
      candidates.emplace_back(index, job.planner->start(trial.parameters));
    }
  }
  std::vector<std::size_t> passed;
  std::vector<Runnable> runnables;
  for (auto& [index, candidate] : candidates) {
    PlannedLaunch planned = job.planner->finish(std::move(candidate));
    const Reply reply = planned.runnable
                            ? supervisor_.check(*planned.runnable)
                            : Reply{.status = planned.trial.status, .reason = planned.trial.reason};
    if (reply.status != Status::ok) {
      add_evidence(index, {.status = reply.status, .reason = reply.reason}, failure_prefix);
      continue;
    }
    passed.push_back(index);
    runnables.push_back(std::move(*planned.runnable));
  }
  std::vector<const Runnable*> pointers;
  pointers.reserve(runnables.size());
  for (const Runnable& runnable : runnables) pointers.push_back(&runnable);
  std::vector<Evidence> found = tester_.compare(job.baseline, pointers, {TestDepth::quick});
  for (std::size_t i = 0; i < passed.size(); ++i) {
    // A size that is compiled in makes other code, with other coverage points.
    if (runnables[i].launch.code_hash != ranking_.at(passed[i]).runnable.launch.code_hash)
      found[i].coverage.clear();
    add_evidence(passed[i], std::move(found[i]), failure_prefix);
  }
}

void Verification::check_program(const std::vector<std::size_t>& trials) {
  std::vector<std::size_t> changed;
  std::vector<Scope> configurations;
  for (const std::size_t index : trials) {
    if (is_same_computation(baseline_.launch, ranking_.at(index).runnable.launch)) continue;
    changed.push_back(index);
    configurations.push_back(result_.trials[index].parameters);
  }
  std::vector<Evidence> found =
      check_program_launches(*program_, baseline_, configurations, tester_, analyses_);
  for (std::size_t i = 0; i < changed.size(); ++i)
    add_evidence(changed[i], std::move(found[i]), "fails at ");
}

void Verification::conclude(std::size_t index) {
  if (ranking_.is_trial_ineligible(index)) return;
  const Runnable& runnable = ranking_.at(index).runnable;
  const Evidence& evidence = evidence_.at(index);
  if (!evidence.coverage.empty() && runnable.launch.shape.block != baseline_.launch.shape.block) {
    const auto& graph = *analyses_.get_graph(*runnable.kernel);
    if (const auto code = find_unexecuted_shape_dependent_code(*graph, evidence.coverage)) {
      return mark_unverified(
          index, "code that depends on the block's shape never ran in any check: " + *code);
    }
  }
  result_.trials[index].equivalence = evidence.equivalence;
}

void Verification::verify_top_trials(const std::vector<std::size_t>& confirmation_set) {
  const SizedJob* second_size = nullptr;
  bool has_second_size = other_sizes_.has_size_variables();
  const auto load_second_size = [&] {
    if (!has_second_size || (second_size && !holds_own_size_)) return;
    holds_own_size_ = false;
    second_size = other_sizes_.load_second_size();
    has_second_size = second_size != nullptr;
  };
  while (crash_count_ < max_crash_count) {
    const std::vector<std::size_t> top_trials = select_top_trials(confirmation_set);
    if (verify_new_top_trials(top_trials)) continue;
    if (top_trials.empty()) break;
    load_second_size();
    if (second_size) check_second_size(*second_size, top_trials);
    if (program_) check_program(top_trials);
    for (const std::size_t index : top_trials) conclude(index);
  }
  // Even if the baseline wins, a header needs to know which sizes it takes.
  if (!second_size) load_second_size();
  if (second_size) {
    result_.second_size_variables = second_size->changed_variables;
    result_.size_rules->multiples = other_sizes_.get_multiples();
  } else if (other_sizes_.has_size_variables() &&
             std::ranges::count(result_.warnings, "one_size_only", &Warning::kind) == 0) {
    result_.warnings.push_back(
        {"one_size_only",
         fmt::format(
             "The baseline or the reference is not right at {}, nor at any smaller multiple "
             "of a factor of this size, so the result is for this problem size only.",
             to_text(other_sizes_.get_prime_size()))});
  }
}

void Verification::screen_remaining_trials() {
  constexpr std::size_t batch_size = 8;
  if (!baseline_.kernel ||
      std::ranges::count(result_.trials, Status::wrong_output, &Trial::status) == 0)
    return;
  std::vector<std::size_t> trials =
      ranking_.get_fastest_trials(unlimited_time_ratio, result_.trials.size());
  std::erase_if(trials, [&](std::size_t index) {
    const TimedCandidate& timed_candidate = ranking_.at(index);
    return index == 0 || evidence_.contains(index) ||
           timed_candidate.microseconds() > max_screened_launch_us ||
           timed_candidate.runnable.launch.code_hash != baseline_.launch.code_hash;
  });
  const auto deadline = std::chrono::steady_clock::now() + screening_time_limit;
  for (std::span rest(trials); !rest.empty() && std::chrono::steady_clock::now() < deadline;) {
    const std::span front = rest.first(std::min(batch_size, rest.size()));
    const std::vector<std::size_t> batch(front.begin(), front.end());
    rest = rest.subspan(batch.size());
    load_own_size();
    const std::vector<Evidence> found =
        tester_.compare(baseline_, get_runnables(batch), {TestDepth::quick});
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (found[i].status != Status::ok)
        scheduler_.reject(batch[i], found[i].status, found[i].reason);
    }
  }
}

void Verification::measure_size_ranges(const std::vector<std::size_t>& trials) {
  std::vector<std::size_t> tested = trials;
  std::erase_if(tested, [&](std::size_t index) {
    const Trial& trial = result_.trials[index];
    return index == 0 || trial.equivalence != Equivalence::tested || !trial.size_limit.empty();
  });
  if (tested.empty() || !result_.second_size_variables) return;
  SizeRange range;
  for (const auto& multiple : result_.size_rules->multiples)
    range.min[multiple.first] = range.max[multiple.first] = result_.variables.at(multiple.first);
  widen_range(range, other_sizes_.get_second_size_variables());
  for (const std::size_t index : tested) result_.trials[index].verified_range = range;
  // Only the instrumented baseline can tell safely that it takes a size.
  if (!baseline_.kernel) return;
  const double max_growth =
      std::min(max_scaled_launch_us / ranking_.at(tested.front()).microseconds(),
               static_cast<double>(result_.device.memory_bytes) / 8 / total_bytes(problem_));
  for (const double scale : {min_size_scale, max_size_scale}) {
    holds_own_size_ = false;
    const std::optional<SizedJob> job =
        other_sizes_.load_scaled_size(scale, std::max(max_growth, 1.0));
    if (!job) continue;
    std::map<std::size_t, PlannedLaunch> planned;
    std::vector<const Runnable*> runnables;
    for (const std::size_t index : tested) {
      const Scope& parameters = result_.trials[index].parameters;
      if (job->instance->broken_constraint(parameters)) continue;
      PlannedLaunch launch = job->planner->finish(job->planner->start(parameters));
      if (launch.runnable) planned[index] = std::move(launch);
    }
    runnables.reserve(planned.size());
    for (const auto& [index, launch] : planned) runnables.push_back(&*launch.runnable);
    const std::vector<Evidence> found =
        tester_.compare(job->baseline, runnables, {TestDepth::original_input});
    auto evidence = found.begin();
    for (const auto& [index, launch] : planned) {
      if (evidence++->equivalence != Equivalence::none)
        widen_range(*result_.trials[index].verified_range, job->instance->variables());
    }
  }
}

}  // namespace cutune::tuning
