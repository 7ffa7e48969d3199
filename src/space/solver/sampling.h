// Samples one valid assignment within a group that is too large to enumerate.
#pragma once

#include <random>

#include "space/solver/group.h"

namespace cutune::solver {

/// Sets the parameters of `group` in `point` so that no constraint rejects them, though one may
/// raise. Returns false if no such assignment is found within the step budget.
bool sample(const Group& group, std::mt19937_64& random, Point& point);

}  // namespace cutune::solver
