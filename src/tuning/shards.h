// Splits a sweep among independent processes, and merges their reports.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/result.h"

namespace cutune {

/// Every `count`th configuration of a space, from the `index`th.
struct Slice {
  std::size_t index = 0;
  std::size_t count = 1;
};

struct Assignment {
  std::size_t job = 0;
  Slice slice;
};

/// Assigns entire jobs if there is at least one per shard, else a slice of one job.
std::vector<Assignment> compute_assignments(const Shard& shard, std::size_t jobs);

/// `parts` holds (file name, report) pairs. Throws InputError unless they are exactly the finished
/// shards of one sweep.
Report merge(std::vector<std::pair<std::string, Report>> parts);

}  // namespace cutune
