// Tables of a captured program's kernels.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace cutune {

/// Formats the kernels that `cutune capture` recorded.
std::string kernels_table(const std::vector<CapturedKernelStats>& kernels);

/// Formats the time that tuning would save, in descending order. Empty if `report` has no capture.
std::string savings_table(const Report& report);

}  // namespace cutune
