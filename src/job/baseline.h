#pragma once

#include <vector>

#include "job/instance.h"

namespace cutune {

/// Returns values for all the parameters of the baseline, best match first. There are several if
/// the job leaves a choice, since only compiling shows which are legal. Throws NothingValidError
/// for an empty space.
std::vector<Scope> baseline_candidates(const Instance& instance);

}  // namespace cutune
