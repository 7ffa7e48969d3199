// Compiles the search's next configurations ahead of their measurement on the GPU.
#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "search/strategy.h"
#include "tuning/backends/planner.h"
#include "tuning/shards.h"

namespace cutune {

struct SearchLimits {
  std::string strategy;
  std::optional<std::size_t> budget;  ///< Configuration count, including the baseline.
  std::optional<double> seconds;
  std::uint64_t seed = 0;
  WarmStart warm_start;
  Slice slice;
};

/// Whether the search receives measured times.
enum class Feedback { times, none };

class CompilePipeline {
 public:
  /// Starts compiling. The job's own budget applies where `limits` sets none.
  CompilePipeline(const Planner& planner, SearchLimits limits, Feedback feedback);

  /// Reports the `trials` added since the last call to the search; the first is the baseline. Then
  /// waits for a compilation and returns all finished launches. Empty when the search ends.
  std::vector<PlannedLaunch> next_batch(const std::vector<Trial>& trials);

  /// Enqueues an earlier run's `configurations` first, since an adaptive search would not repeat
  /// them.
  void enqueue_resumed_configurations(const std::vector<Scope>& configurations);

  /// Returns the total trial count; nullopt if the search decides when to stop.
  std::optional<std::size_t> planned() const;

  std::string strategy() const { return strategy_->name(); }
  /// Whether every valid configuration has been emitted or is `baseline`.
  bool covered_space(const Scope& baseline) const;

 private:
  void tell(const std::vector<Trial>& trials);
  void start(const Point& point);
  void refill();
  bool is_over() const;

  const Planner& planner_;
  SearchLimits limits_;
  bool compiles_each_;
  std::shared_ptr<const Domain> domain_;
  std::unique_ptr<Strategy> strategy_;
  std::set<Point> started_;
  std::list<Candidate> compiling_;

  std::size_t emitted_count_ = 1;
  std::size_t reported_count_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cutune
