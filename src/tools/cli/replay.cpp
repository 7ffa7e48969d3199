#include "report/listings.h"
#include "tools/cli/output.h"
#include "tools/cli/recorded.h"

namespace cutune::cli {

ExitCode run_replay(const Options& options) {
  const RecordedRun recorded = read_one_result(options.results);
  const std::optional<double> optimum = recorded.optimum();
  if (!optimum) throw NothingValidError("{} has no configuration with a time", options.results);
  const SearchLimits& limits = options.tuning.search;
  // Assume that each configuration needs a compilation, since that is when a search is useful.
  SearchOptions search{.strategy = limits.strategy,
                       .budget = limits.budget,
                       .slow_evaluations = true,
                       .parallel = options.batch,
                       .warm_start = load_warm_start(options)};
  const Replay replay(recorded);
  ReplaySummary summary{.optimum_us = *optimum};
  for (std::uint64_t run = 0; run < options.seeds; ++run) {
    search.seed = limits.seed + run;
    Replay::Outcome outcome = replay.run(search, options.batch);
    summary.strategy = outcome.strategy;
    summary.runs.push_back({search.seed, std::move(outcome.microseconds)});
  }
  print(options.json ? replay_json(summary) : replay_table(summary));
  return ExitCode::success;
}

}  // namespace cutune::cli
