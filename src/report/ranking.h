#pragma once

#include <vector>

#include "core/result.h"

namespace cutune {

/// The order in which reports list trials: the best, the other timed ones by time with the
/// unverified last, the legal ones by occupancy, then the failures by kind and launch.
std::vector<std::size_t> rank_trials(const Result& result);

}  // namespace cutune
