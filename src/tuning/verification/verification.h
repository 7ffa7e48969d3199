// Establishes which of the fastest launches compute what the baseline does. Only those may be the
// best or a tie. docs/verification.md has the rules.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "tuning/trial_scheduler.h"
#include "tuning/verification/other_sizes.h"

namespace cutune::tuning {

/// What a run has settled before its launches are verified.
struct VerificationContext {
  const Instance& instance;
  const PlannerFactory& make_planner;
  const Planner& planner;
  const BaselinePlan& baseline_plan;
  const Problem& problem;
  std::vector<double> reach;  ///< Of the reference.
  Runnable baseline;          ///< Or what takes its place where it has failed.
  bool has_fixed_block = false;
};

class Verification {
 public:
  /// The worker holds the context's problem, and `result` its checked baseline.
  Verification(const VerificationContext& context, Supervisor& supervisor, Compiler& compiler,
               TrialScheduler& scheduler, Result& result);

  /// Verifies the leaders at the job's own size, and rejects or bars those that fail, until the
  /// leaders all pass. It spares a final round among launches that are wrong.
  void verify_own_size();

  /// The same at the second size or on a captured program's other launches, for `confirmation_set`
  /// too. Those that pass get their `equivalence`. This may leave the worker with another problem.
  void verify_top_trials(const std::vector<std::size_t>& confirmation_set);

  /// For an interrupted run, which must not use the GPU again: what analysis shows at the job's
  /// size.
  void prove_top_trials();

  /// Gives the worker the job's own problem again.
  void load_own_size();

  /// Once some launch has proved wrong, briefly tests those that lost, so that `ok` means more.
  void screen_remaining_trials();

  /// Finds how far below and above the job's size the tested ones of `trials` hold, for a header.
  void measure_size_ranges(const std::vector<std::size_t>& trials);

 private:
  std::vector<std::size_t> select_top_trials(const std::vector<std::size_t>& confirmation_set);
  std::vector<const Runnable*> get_runnables(const std::vector<std::size_t>& trials) const;
  bool verify_new_top_trials(const std::vector<std::size_t>& top_trials);
  void check_second_size(const SizedJob& job, const std::vector<std::size_t>& trials);
  void check_program(const std::vector<std::size_t>& trials);
  void add_evidence(std::size_t index, Evidence evidence, const std::string& failure_prefix);
  void mark_unverified(std::size_t index, std::string reason);
  void conclude(std::size_t index);

  const Problem& problem_;
  const ProgramLaunches* program_;
  Supervisor& supervisor_;
  TrialScheduler& scheduler_;
  CandidateRanking& ranking_;
  Result& result_;
  KernelAnalyses analyses_;
  EquivalenceTester tester_;
  OtherSizes other_sizes_;
  Runnable baseline_;
  bool holds_own_size_ = true;
  std::size_t crash_count_ = 0;
  std::map<std::size_t, Evidence> evidence_;  ///< By trial, from all problems so far.
};

/// The job's constraints and launch expressions, with no multiples yet.
SizeRules make_size_rules(const Job& job);

}  // namespace cutune::tuning
