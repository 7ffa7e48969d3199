#pragma once

#include <optional>

#include "job/captured_binding.h"
#include "tuning/backends/planner.h"
#include "tuning/backends/variant.h"

namespace cutune {

/// Planners whose baseline is a program's own launch. The other configurations run its machine code
/// too or, given a toolchain, are compiled from its source.
PlannerFactory capture_planners(const std::optional<Toolchain>& toolchain,
                                PointerInterpretation reading);

}  // namespace cutune
