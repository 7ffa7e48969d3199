#pragma once

#include "tuning/backends/planner.h"

namespace cutune {

/// A native plugin needs no compiling: its launch is just its parameters.
std::unique_ptr<Planner> make_native_planner(const Instance& instance,
                                             std::vector<Scope> baselines);

}  // namespace cutune
