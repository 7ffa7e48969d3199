#pragma once

#include "tuning/backends/planner.h"
#include "tuning/backends/variant.h"

namespace cutune {

/// Planners that compile each configuration, check it against the limits and lay out its arguments.
/// A launch that the device cannot run is not compiled.
PlannerFactory source_planners(const Toolchain& toolchain);

}  // namespace cutune
