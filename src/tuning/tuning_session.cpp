#include "tuning/tuning_session.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "formats/journal_keys.h"
#include "job/baseline.h"
#include "job/input/fixed_block.h"
#include "support/error.h"
#include "tuning/backends/replay_check.h"
#include "tuning/best_selection.h"
#include "tuning/findings.h"
#include "tuning/static_analysis.h"
#include "tuning/trial_scheduler.h"
#include "tuning/verification/sanitizer.h"
#include "tuning/verification/verification.h"
#include "tuning/warnings.h"

namespace cutune {
namespace {

// The confirmation round is repeated if checks or new samples make an unconfirmed trial the
// fastest.
constexpr int max_confirmation_count = 3;

class TuningSession {
 public:
  TuningSession(const Instance& instance, const PlannerFactory& make_planner,
                WorkerPool& worker_pool, Compiler& compiler, Journal& journal,
                const TuningOptions& options)
      : instance_(instance),
        make_planner_(make_planner),
        worker_pool_(worker_pool),
        supervisor_(worker_pool.get_primary_worker()),
        compiler_(compiler),
        options_(options),
        planner_(make_planner(instance, baseline_candidates(instance))),
        pipeline_(*planner_, options.search, Feedback::times),
        baseline_plan_(planner_->prepare_baseline()),
        problem_(full_problem()),
        result_(empty_result()),
        trial_cache_(journal, compute_context_hash()),
        scheduler_(worker_pool, trial_cache_, result_, max_launch_us()) {
    pipeline_.enqueue_resumed_configurations(trial_cache_.configurations());
  }

  Result run() {
    try {
      worker_pool_.prepare(problem_);
      if (is_verified()) set_reference();
      search();
      worker_pool_.restrict_to_primary_worker();
      confirm_top_candidates();
      if (verification_) verification_->screen_remaining_trials();
      require_valid_baseline();
      pick_best();
      if (result_.best) run_post_tuning_checks();
      // An empty problem makes a native plugin tear down.
      if (!problem_.plugin.empty()) worker_pool_.prepare({});
    } catch (const Interrupted&) {
      trial_cache_.flush();
      if (result_.trials.empty() || result_.baseline().status == Status::legal) throw;
      result_.interrupted = true;
      if (!result_.best && verification_) verification_->prove_top_trials();
      if (!result_.best) pick_best();
    } catch (const NothingValidError& error) {
      if (result_.trials.empty()) throw;
      result_.failure = error.what();
      result_.failure_kind = FailureKind::fault;
      result_.verification = "none";
      result_.best.reset();
    }
    finalize_result();
    result_.seconds = seconds();
    return std::move(result_);
  }

 private:
  std::string compute_context_hash() const {
    const std::optional<Runnable>& reference = baseline_plan_.get_reference_launch().runnable;
    return formats::compute_context_hash(
        {baseline_plan_.result.source_hash, reference ? &reference->launch : nullptr, problem_,
         supervisor_.device(),
         fmt::format("{} {} {}", options_.verify, options_.timeout.value_or(0), max_launch_us())});
  }

  double seconds() const { return os::Seconds(std::chrono::steady_clock::now() - start_).count(); }

  /// Why no other block may be launched; empty if one may.
  std::string get_fixed_block_reason() const {
    const std::optional<CapturedLaunch>& captured = instance_.job().captured;
    return captured ? captured->fixed_block_reason : "";
  }

  /// A library's kernel is only timed, since nothing in it is tuned.
  bool is_verified() const {
    return options_.verify &&
           (get_fixed_block_reason().empty() || !job::is_library_kernel(*instance_.job().captured));
  }

  double max_launch_us() const {
    if (options_.max_launch_time) return 1e6 * *options_.max_launch_time;
    const std::optional<Expression>& limit = instance_.job().max_launch_ms;
    return limit ? 1000 * limit->number(instance_.constants())
                 : std::numeric_limits<double>::infinity();
  }

  Problem full_problem() const {
    Problem problem = baseline_plan_.problem;
    problem.seed = options_.search.seed;
    problem.cache = options_.cache;
    return problem;
  }

  Result empty_result() {
    Result result = start_result(instance_, baseline_plan_, pipeline_, supervisor_.device());
    result.timed = true;
    result.cache = options_.cache;
    result.seed = options_.search.seed;
    result.size_rules = tuning::make_size_rules(instance_.job());
    return result;
  }

  bool expects_given_values() const {
    return std::ranges::any_of(problem_.buffers,
                               [](const Buffer& buffer) { return buffer.expected.has_value(); });
  }

  [[noreturn]] void throw_reference_failure(Status status, const std::string& reason) {
    if (!baseline_plan_.reference && result_.trials.empty()) {
      Trial& baseline = result_.trials.emplace_back(baseline_plan_.baseline.trial);
      baseline.status = status;
      baseline.reason = reason;
    }
    if (result_.captured)
      throw NothingValidError("{}", format_replay_error(result_.kernel, status, reason));
    throw NothingValidError("the {} {}, so nothing can be verified: {}",
                            baseline_plan_.reference ? "reference" : "baseline",
                            failure_phrase(status), reason);
  }

  /// With too few threads, a kernel does part of its work, correctly and in very little time.
  void validate_inferred_thread_count() const {
    constexpr double min_written_fraction = 0.75;
    for (const std::size_t buffer : baseline_plan_.guessed_buffers) {
      const double reach = reference_.reach[buffer];
      if (reach < 0 || reach >= min_written_fraction) continue;
      throw InputError(
          "with the guess {0}, the kernel writes only the first {1:.0f}% of '{2}'. If it needs "
          "more threads, give --threads or --grid; if '{2}' is shorter, give --arg {2}=COUNT",
          instance_.job().assumptions.front(), std::max(100 * reach, 1.0),
          problem_.buffers[buffer].name);
    }
  }

  void set_reference() {
    const auto& [trial, runnable] = baseline_plan_.get_reference_launch();
    if (!runnable) throw_reference_failure(trial.status, trial.reason);
    worker_pool_.set_timeout(
        baseline_plan_.get_reference_timeout(options_.timeout.value_or(first_launch_timeout)));
    const Reply reply = worker_pool_.set_reference(*runnable);
    if (reply.status != Status::ok) throw_reference_failure(reply.status, reply.reason);
    reference_ = *reply.reference;
    validate_inferred_thread_count();
    if (result_.captured) {
      // That check launches fewer blocks, which a kernel with a fixed block may wait for.
      if (const auto why =
              get_fixed_block_reason().empty()
                  ? check_replay_is_verifiable(result_.kernel, *runnable, reference_, supervisor_)
                  : std::nullopt) {
        result_.trials.push_back(trial);
        throw NothingValidError("{}", *why);
      }
      result_.verification = "baseline";
    } else if (!reference_.changed_a_buffer) {
      result_.warnings.push_back({"not_verified",
                                  "The kernel changes no buffer, so there is nothing to verify. "
                                  "Check the arguments, and the counts of the buffers."});
    } else if (reference_.only_nans) {
      result_.warnings.push_back(
          {"not_verified",
           "The kernel writes only NaN or infinity, so there is nothing to "
           "verify. Give it inputs that it can take: --fill 'x=random(1, 2)'."});
    } else {
      result_.verification =
          baseline_plan_.reference || expects_given_values() ? "reference" : "baseline";
    }
  }

  /// Applies when the baseline's output is the reference for the other launches.
  void require_valid_baseline() {
    const Trial& baseline = result_.baseline();
    if (baseline.status == Status::ok || !is_verified()) return;
    if (result_.captured) throw_reference_failure(baseline.status, baseline.reason);
    if (baseline_plan_.reference || expects_given_values()) return;
    constexpr const char* varies =
        ". Its output differs from one run to the next: it has a race, or the job "
        R"(needs "tolerance" or "compare" for that buffer)";
    throw_reference_failure(
        baseline.status, baseline.reason + (baseline.status == Status::wrong_output ? varies : ""));
  }

  void admit_baseline() {
    worker_pool_.set_timeout(options_.timeout.value_or(first_launch_timeout));
    scheduler_.evaluate_batch({baseline_plan_.baseline}, [](const Dim3&) { return false; });
    require_valid_baseline();
    const Trial& baseline = result_.baseline();
    const double typical_us = baseline.timing ? median_us(baseline) : reference_.microseconds;
    if (typical_us > 0)
      worker_pool_.set_timeout(options_.timeout.value_or(compute_timeout(typical_us)));
    if (!has_failed(baseline)) {
      start_verification(*baseline_plan_.baseline.runnable);
    } else if (baseline_plan_.reference && baseline_plan_.reference->runnable) {
      start_verification(*baseline_plan_.reference->runnable);
    }
  }

  void start_verification(const Runnable& baseline) {
    if (!options_.verify) return;
    verification_.emplace(
        tuning::VerificationContext{instance_, make_planner_, *planner_, baseline_plan_, problem_,
                                    reference_.reach, baseline, !get_fixed_block_reason().empty()},
        supervisor_, compiler_, scheduler_, result_);
  }

  /// Each crash costs a second, so cutune prunes its default block list for a kernel that appears
  /// to accept only its own block size. A job's explicit list is never pruned.
  bool should_skip_block(const Dim3& block) {
    const Job& job = instance_.job();
    const bool lists_its_blocks = !job.source.empty() && macro_names(job).contains("block_x");
    if (!job.launch.block.empty() || !job.native.empty() || lists_its_blocks ||
        !is_block_predicted_to_fail(result_, block))
      return false;
    return left_out_blocks_ = true;
  }

  void search() {
    admit_baseline();
    for (std::size_t stamped = 0;;) {
      for (; stamped < result_.trials.size(); ++stamped)
        result_.trials[stamped].seconds = seconds();
      if (options_.on_progress) options_.on_progress(result_, pipeline_.planned());
      std::vector<PlannedLaunch> batch = pipeline_.next_batch(result_.trials);
      if (batch.empty()) break;
      scheduler_.evaluate_batch(std::move(batch),
                                [&](const Dim3& block) { return should_skip_block(block); });
    }
    result_.is_exhaustive =
        pipeline_.covered_space(result_.baseline().parameters) && !left_out_blocks_;
    if (options_.search.slice.count == 1) result_.occupancy_choice = occupancy_choice(result_);
  }

  std::vector<std::size_t> pick_finalists() const {
    std::vector<std::size_t> confirmation_set = ranking_.select_confirmation_set();
    for (const std::size_t named : {std::size_t{0}, result_.occupancy_choice.value_or(0)}) {
      const std::size_t trial = result_.trials[named].same_as.value_or(named);
      if (ranking_.has(trial) && std::ranges::count(confirmation_set, trial) == 0)
        confirmation_set.push_back(trial);
    }
    return confirmation_set;
  }

  void confirm_top_candidates() {
    scheduler_.resample_top_candidates();
    // The baseline does not produce the job's expected values, so the first launch that does
    // replaces it.
    for (std::size_t trial = 1; !verification_ && trial < result_.trials.size(); ++trial) {
      if (ranking_.has(trial)) start_verification(ranking_.at(trial).runnable);
    }
    if (verification_) verification_->verify_own_size();
    for (int finals = 1;; ++finals) {
      const std::vector<std::size_t> confirmation_set = pick_finalists();
      if (confirmation_set.empty()) return;
      if (!scheduler_.has_confirmed_best()) scheduler_.run_confirmation_round(confirmation_set);
      if (verification_) verification_->verify_top_trials(confirmation_set);
      const std::vector<std::size_t> winners = ranking_.get_best_candidates();
      const bool has_winner =
          std::ranges::find_first_of(winners, confirmation_set) != winners.end();
      if (winners.empty() || has_winner || finals == max_confirmation_count) return;
      if (verification_) verification_->load_own_size();
    }
  }

  void pick_best() {
    copy_results_to_duplicates(result_);
    choose_best(result_, [&](std::size_t trial) {
      return !ranking_.is_trial_ineligible(trial) && !result_.trials[trial].same_as &&
             (!options_.verify || result_.trials[trial].equivalence != Equivalence::none);
    });
  }

  /// If the data fits in L2, a program that reuses it sees other times than these cold ones.
  void try_warm_cache(std::size_t best) {
    const double bytes = total_bytes(problem_);
    if (options_.cache == CacheMode::warm || bytes == 0 ||
        bytes > static_cast<double>(result_.device.l2_bytes))
      return;
    constexpr double within_reach = 2;
    constexpr double max_duration_us = 1000;
    const std::vector<std::size_t> trials =
        ranking_.get_fastest_trials(within_reach, max_candidate_count);
    if (trials.size() < 2 || median_us(result_.trials[best]) > max_duration_us) return;
    Problem warm = problem_;
    warm.cache = CacheMode::warm;
    supervisor_.prepare(warm);
    warm_ = {bytes, scheduler_.measure_without_recording(trials)};
  }

  void run_post_tuning_checks() {
    const std::size_t best = *result_.best;
    std::vector<std::size_t> recommended = result_.ties;
    recommended.push_back(best);
    if (verification_) verification_->measure_size_ranges(recommended);
    if (options_.sanitize) sanitize(ranking_.at(best).runnable, problem_, result_);
    if (result_.best) try_warm_cache(best);
  }

  void finalize_result() {
    if (!result_.best && result_.failure.empty() && !result_.interrupted) {
      result_.failure = format_no_valid_trial_error(result_);
      result_.failure_kind = FailureKind::no_valid_trial;
    }
    if (result_.baseline().timing && longest_launch_us(result_.baseline()) > max_launch_us()) {
      const std::string message = fmt::format(
          "A launch of the baseline takes {:.4g} ms, over the limit of {:g} ms, so it cannot be "
          "the best.",
          longest_launch_us(result_.baseline()) / 1000, max_launch_us() / 1000);
      result_.warnings.push_back({"baseline_too_long", message});
    }
    add_device_warnings(result_, scheduler_.preempted_fraction());
    add_unused_parameter_warnings(result_);
    if (const std::string reason = get_fixed_block_reason(); !reason.empty()) {
      result_.warnings.push_back(
          {"nothing_to_tune",
           fmt::format("{}: its block is fixed, because {}.", result_.kernel, reason)});
    }
    add_trial_warnings(result_, !result_.captured || !instance_.job().source.empty());
    result_.findings = compute_findings(result_, warm_);
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Instance& instance_;
  const PlannerFactory& make_planner_;
  WorkerPool& worker_pool_;
  Supervisor& supervisor_;  ///< The pool's primary worker.
  Compiler& compiler_;
  const TuningOptions& options_;
  std::unique_ptr<Planner> planner_;
  CompilePipeline pipeline_;
  BaselinePlan baseline_plan_;
  Problem problem_;
  Result result_;
  TrialCache trial_cache_;
  TrialScheduler scheduler_;
  CandidateRanking& ranking_ = scheduler_.get_ranking();
  ReferenceOutput reference_;
  std::optional<tuning::Verification> verification_;  ///< nullopt with --no-verify.
  WarmTimes warm_;
  bool left_out_blocks_ = false;
};

}  // namespace

Result tune(const Instance& instance, const std::vector<PlannerFactory>& planners,
            WorkerPool& worker_pool, Compiler& compiler, Journal& journal,
            const TuningOptions& options) {
  Result first =
      TuningSession(instance, planners.front(), worker_pool, compiler, journal, options).run();
  for (std::size_t i = 1; i < planners.size() && has_failed(first.baseline()); ++i) {
    Result other =
        TuningSession(instance, planners[i], worker_pool, compiler, journal, options).run();
    if (!has_failed(other.baseline())) return other;
  }
  return first;
}

}  // namespace cutune
