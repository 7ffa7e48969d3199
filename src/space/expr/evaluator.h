// Evaluates a tree for one set of values.
#pragma once

#include "space/expr/node.h"

namespace cutune::language {

/// Loops write their variables to `slots`. Throws EvaluationError.
Value evaluate(const Node& node, Slots& slots, Budget& budget);

/// Returns `node` with each subtree that reads no null slot replaced by its value. A subtree that
/// fails is kept, since it may never be evaluated.
Node fold_constants(Node node, const Slots& slots, Budget& budget);

}  // namespace cutune::language
