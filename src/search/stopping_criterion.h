// Decides when a search with no budget stops.
#pragma once

#include <algorithm>
#include <optional>

#include "search/strategy.h"

namespace cutune {

/// Stops after `max_stall_count_` consecutive results with no noticeable improvement.
class StoppingCriterion {
 public:
  StoppingCriterion(std::size_t varying_parameters, const SearchOptions& options) {
    constexpr std::size_t per_parameter = 12;
    constexpr std::size_t least = 40;
    // Points that were evaluated concurrently were proposed without each other's results.
    constexpr std::size_t rounds_of_parallel_results = 4;
    constexpr std::size_t factor_when_fast = 5;
    max_stall_count_ = std::max(least, per_parameter * varying_parameters);
    max_stall_count_ =
        options.slow_evaluations
            ? std::max(max_stall_count_, rounds_of_parallel_results * options.parallel)
            : factor_when_fast * max_stall_count_;
  }

  void add_measurement(std::optional<double> microseconds) {
    constexpr double noticeable_ratio = 0.99;
    ++stall_count_;
    if (!microseconds || (best_time_us_ && *microseconds >= noticeable_ratio * *best_time_us_))
      return;
    best_time_us_ = microseconds;
    stall_count_ = 0;
  }

  bool should_stop() const {
    // Finding a first valid configuration is worth more than improving on one.
    constexpr std::size_t factor_while_all_fail = 4;
    return stall_count_ >=
           (best_time_us_ ? max_stall_count_ : factor_while_all_fail * max_stall_count_);
  }

 private:
  std::size_t max_stall_count_;
  std::size_t stall_count_ = 0;
  std::optional<double> best_time_us_;  ///< The time at the last improvement.
};

}  // namespace cutune
