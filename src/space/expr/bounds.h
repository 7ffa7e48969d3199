// Bounds an expression before all its variables are known, so that a search can prune a partial
// point that has no valid completion.
#pragma once

#include <optional>
#include <span>

#include "space/expr/node.h"

namespace cutune::language {

struct Interval {
  double low;
  double high;

  bool surely_false() const { return low == 0 && high == 0; }
  bool surely_true() const { return low > 0 || high < 0; }
};

/// nullopt represents an unbounded value, or a failure other than overflow.
using Bounds = std::optional<Interval>;

Bounds compute_bounds(const Value& value);
Bounds hull(const Bounds& a, const Bounds& b);

/// `variables` has the bounds of each slot.
Bounds compute_bounds(const Node& node, std::span<const Bounds> variables);

}  // namespace cutune::language
