// Finds all valid assignments within one group, by backtracking.
#pragma once

#include <vector>

#include "space/solver/group.h"

namespace cutune::solver {

struct Enumeration {
  enum class End : std::uint8_t {
    complete,
    gave_up,  ///< The row limit or the step budget was exceeded.
    raised,   ///< At an assignment that no constraint rejects, which is then the only row.
  };

  End end = End::complete;
  std::uint64_t count = 0;
  /// Each row has an index for each of the group's parameters.
  std::vector<std::uint32_t> rows;

  void write_row(std::size_t row, const Group& group, Point& point) const;
};

/// Which rows to keep. The others are only counted.
enum class Rows : std::uint8_t { first, all };

/// Stops on finding more than `limit` rows.
Enumeration enumerate(const Group& group, Rows rows, std::uint64_t limit, StepBudget& step_budget);

}  // namespace cutune::solver
