// The results of a run: all the data of a report.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/device.h"
#include "core/launch.h"
#include "core/occupancy.h"
#include "core/problem.h"
#include "core/profile.h"
#include "core/statistics.h"
#include "core/status.h"

namespace cutune {

struct Timing {
  Estimate microseconds;
  std::size_t samples = 0;
  std::string method;         ///< "rotation", "flush" or "back_to_back".
  bool is_confirmed = false;  ///< Sampled after the trial was selected for confirmation.
};

/// The evidence that a launch computes what the baseline does, weakest first.
enum class Equivalence { none, tested, proved };

constexpr const char* get_name(Equivalence equivalence) {
  if (equivalence == Equivalence::none) return "none";
  return equivalence == Equivalence::tested ? "tested" : "proved";
}

/// Inclusive bounds for each size variable.
struct SizeRange {
  Scope min;
  Scope max;
};

struct Trial {
  Scope parameters;
  LaunchShape shape;
  Status status = Status::legal;
  std::string reason;
  bool passed_check = false;  ///< `status` stays `legal` until the trial is also timed.
  std::string compiler;
  std::optional<KernelResources> resources;
  std::optional<Occupancy> occupancy;
  std::optional<Timing> timing;
  std::optional<RunProfile> profile;
  double bytes = 0;  ///< Transferred by one launch; 0 if the job does not specify it.
  double flops = 0;
  bool resumed = false;  ///< The outcome was restored from an earlier run's journal.
  double seconds = 0;    ///< Elapsed time of the run when the trial finished.
  /// Set if the launch is correct at this problem size but not at every size.
  std::string size_limit;
  /// An earlier trial with the same machine code and launch, whose measurement this one shares.
  std::optional<std::size_t> same_as;
  /// `none` except for the candidates for the best trial and its ties.
  Equivalence equivalence = Equivalence::none;
  /// Set if no check failed, but the checks could not establish the launch's equivalence.
  std::string unverified_reason;
  /// For a `tested` launch: the smallest and the largest problem size at which it passed.
  std::optional<SizeRange> verified_range;
};

/// A diagnostic for the reader of a result.
struct Warning {
  std::string kind;
  std::string message;
};

/// An explanation of a launch's performance, with a recommendation.
struct Finding {
  std::string kind;
  double seen = 0;
  double limit = 0;
  std::string message;  ///< Includes both values and the recommended action.
};

/// One tool of compute-sanitizer, run on the best launch.
struct SanitizerRun {
  std::string tool;
  std::string outcome;  ///< "clean", "errors" or "not_run".
  std::string output;
};

/// The SM clock as measured between rounds.
struct ClockRange {
  double lowest_mhz = 0;
  double highest_mhz = 0;
};

/// The statistics of one kernel in the captured program.
struct CapturedKernelStats {
  std::string kernel;
  std::string symbol;
  std::int64_t launches = 0;
  double gpu_us = 0;  ///< Total over all launches.
  double share = 0;   ///< Fraction of the total time of the program's kernels.
  Dim3 block{1, 1, 1};
  Dim3 grid{1, 1, 1};
  std::string reason;  ///< Set if the kernel cannot be replayed.
};

/// Launches of a captured kernel that have the same shape and scalar arguments.
struct LaunchGroup {
  Dim3 block{1, 1, 1};
  Dim3 grid{1, 1, 1};
  std::string arguments;  ///< Such as "n=4096 radius=3". One that varies shows as "step=any".
  std::int64_t launch_count = 0;
};

/// What a header needs to evaluate a launch at a size that was not measured. The expressions are
/// the job's, over its variables, its parameters and the device's limits.
struct SizeRules {
  std::vector<std::string> constraints;
  std::vector<std::string> block;  ///< Empty if the parameters block_x, _y and _z define the block.
  std::string shared_bytes;        ///< Empty for none.
  /// For each variable that the check at a second size changed: the number that the baseline
  /// requires it to be a multiple of, which is 1 for most kernels.
  Scope multiples;
};

enum class FailureKind : std::uint8_t {
  fault,           ///< Of the baseline, the reference or the best, so it holds for the whole space.
  no_valid_trial,  ///< Another part of the space may still have a valid trial.
};

constexpr const char* get_name(FailureKind kind) {
  return kind == FailureKind::fault ? "fault" : "no_valid_trial";
}

struct Result {
  std::string kernel;
  std::string entry;
  std::string source;
  std::string source_hash;
  std::string toolkit;
  std::vector<std::string> flags;
  Scope variables;
  std::vector<std::string> parameter_names;  ///< In the job's order.
  DeviceInfo device;
  std::optional<CapturedKernelStats> captured;
  /// The captured program's launches for which the best was proved or tested.
  std::vector<LaunchGroup> holds_for;
  std::optional<SizeRules> size_rules;  ///< Reports of cutune 0.1.0 have none.

  bool timed = false;  ///< False for `analyze`.
  CacheMode cache = CacheMode::cold;
  std::uint64_t seed = 0;
  std::string strategy;
  bool is_exhaustive = false;  ///< Every valid configuration was tried.
  std::string verification = "none";
  std::optional<Scope> second_size_variables;  ///< The second size for checking top candidates.
  std::optional<ClockRange> clock;
  bool interrupted = false;
  double seconds = 0;

  std::vector<Trial> trials;  ///< The baseline is the first.
  std::optional<std::size_t> best;
  std::optional<std::size_t> occupancy_choice;
  std::vector<std::size_t> ties;         ///< Trials tied with `best`, excluding `best`.
  std::vector<std::string> assumptions;  ///< What was inferred or assumed.
  std::vector<Warning> warnings;
  std::vector<Finding> findings;
  std::vector<SanitizerRun> sanitizer;
  std::string failure;  ///< The error message, if there is no `best`.
  std::optional<FailureKind> failure_kind;

  const Trial& baseline() const { return trials.front(); }
};

/// One of `count` parts of a sweep.
struct Shard {
  int index = 0;
  int count = 1;
  std::size_t jobs = 0;  ///< Kernels and sizes in the whole sweep.
  std::string sweep;     ///< A hash of the whole sweep, equal in all its shards.
};

/// The results of one command.
struct Report {
  std::vector<Result> results;
  std::vector<CapturedKernelStats> not_replayed;  ///< Of a capture.
  std::optional<Shard> shard;
  std::string error;  ///< Why the command failed, if it did.
};

/// Whether the command failed for a reason other than the `failure` of one of its results.
bool has_command_error(const Report& report);

/// "TILE=4 block_x=256".
std::string to_text(const Scope& values);

inline bool has_failed(const Trial& trial) { return trial.status > Status::legal; }

inline Dim3 get_block_counts(const Trial& trial) {
  return get_block_counts(trial.shape, trial.resources.value_or(KernelResources()));
}

/// `trial` must be timed.
inline double median_us(const Trial& trial) { return trial.timing->microseconds.value; }

/// The time of `slower` divided by that of `faster`. Both must be timed.
Estimate time_ratio(const Trial& slower, const Trial& faster);

/// The duration of the longest single launch of `trial`, which must be timed.
double longest_launch_us(const Trial& trial);

/// True if the best trial is not measurably faster than the baseline.
bool is_baseline_tied_with_best(const Result& result);

/// The time that the captured program would save if all its launches of this kernel had the best
/// trial's speedup.
double saving_us(const Result& result);

}  // namespace cutune
