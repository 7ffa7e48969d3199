// Maps parameter values to a launch that the worker can run, or to a rejection reason. Needs no
// GPU.
#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "compiler/driver/compiler.h"
#include "core/result.h"
#include "device/worker/supervisor.h"
#include "job/instance.h"

namespace cutune {

namespace tuning {
class ProgramLaunches;
}

/// A configuration that is being compiled.
struct Candidate {
  Trial trial;
  Configuration configuration;
  std::shared_future<Compilation> compilation;  ///< Empty if there is nothing to compile.

  bool is_ready() const;
};

/// Sets the launch shape and the job's metrics. Does not start compilation.
Candidate make_candidate(const Job& job, Configuration configuration);

struct PlannedLaunch {
  Trial trial;
  std::optional<Runnable> runnable;  ///< Only if the trial's status is `legal`.
};

/// Timeout in seconds for launches with no time estimate: the reference and the baseline.
constexpr double first_launch_timeout = 60;

/// The launches that the others are measured and checked against, and their data.
struct BaselinePlan {
  PlannedLaunch baseline;
  std::optional<PlannedLaunch> reference;  ///< The job's reference, if it has one.
  Problem problem;                         ///< Without its seed and cache mode.
  /// The variables that buffer lengths depend on; nullopt if the data has a fixed size.
  std::optional<std::set<std::string>> size_names;
  /// Buffers whose length depends on the inferred thread count.
  std::vector<std::size_t> guessed_buffers;
  Result result;  ///< Partial: the code's provenance and warnings about the job.

  /// Returns the launch whose output is correct by definition.
  const PlannedLaunch& get_reference_launch() const { return reference ? *reference : baseline; }
  /// A naive reference may be far slower than any launch worth timing.
  double get_reference_timeout(double usual) const {
    return reference ? std::max(usual, first_launch_timeout) : usual;
  }
};

class Planner {
 public:
  explicit Planner(const Instance& instance) : instance_(instance) {}
  virtual ~Planner() = default;

  const Instance& instance() const { return instance_; }

  /// Returns the number of configurations prepared concurrently.
  virtual std::size_t parallel() const = 0;
  /// Whether most configurations need their own compilation.
  virtual bool compiles_each() const = 0;

  /// Non-blocking. A configuration whose expressions fail is illegal.
  Candidate start(const Scope& parameters) const;

  /// Waits for the baseline and the reference. Throws InputError if the job does not match its
  /// kernel, and NothingValidError if neither compiles.
  virtual BaselinePlan prepare_baseline() = 0;

  /// Waits for the compiler. Call only after `prepare_baseline`.
  virtual PlannedLaunch finish(Candidate candidate) const = 0;

  /// Null unless the job is a capture. Call only after `prepare_baseline`.
  virtual const tuning::ProgramLaunches* get_program_launches() const { return nullptr; }

 private:
  virtual Candidate start_configuration(Configuration configuration) const = 0;

  const Instance& instance_;
};

/// Creates a planner, which starts preparing its baseline: the first legal entry of `baselines`.
using PlannerFactory =
    std::function<std::unique_ptr<Planner>(const Instance&, std::vector<Scope> baselines)>;

}  // namespace cutune
