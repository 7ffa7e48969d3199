// One tuning run, from a job at one size to its result.
#pragma once

#include <functional>
#include <optional>

#include "device/worker/worker_pool.h"
#include "formats/journal.h"
#include "tuning/compile_pipeline.h"

namespace cutune {

struct TuningOptions {
  SearchLimits search;
  CacheMode cache = CacheMode::cold;
  bool verify = true;
  bool sanitize = false;
  std::optional<double> max_launch_time;  ///< Seconds. Overrides the job's limit.
  std::optional<double> timeout;  ///< Seconds per launch. Default: derived from the baseline.
  /// The second argument is the total trial count, if known.
  std::function<void(const Result&, std::optional<std::size_t>)> on_progress;
};

/// A run that finds no valid trial, or is interrupted, records that in its result if it has any
/// trials, and throws otherwise. Uses the first of `planners` whose baseline passes verification.
Result tune(const Instance& instance, const std::vector<PlannerFactory>& planners,
            WorkerPool& worker_pool, Compiler& compiler, Journal& journal,
            const TuningOptions& options);

}  // namespace cutune
