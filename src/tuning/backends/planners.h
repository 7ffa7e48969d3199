// Selects the planner for a job.
#pragma once

#include <optional>
#include <vector>

#include "tuning/backends/planner.h"

namespace cutune {

/// Returns one factory, or for a capture one per pointer interpretation, most likely first.
std::vector<PlannerFactory> make_planner_factories(const Job& job,
                                                   const std::optional<Source>& source,
                                                   Compiler& compiler,
                                                   const std::string& architecture);

}  // namespace cutune
