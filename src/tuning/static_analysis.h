// A run with no GPU: what compiles, what is legal, and its occupancy.
#pragma once

#include "tuning/compile_pipeline.h"

namespace cutune {

/// The part of a result that is known once the baseline is compiled. It has no trials yet.
Result start_result(const Instance& instance, const BaselinePlan& baseline_plan,
                    const CompilePipeline& pipeline, const DeviceInfo& device);

Result analyze(const Instance& instance, const PlannerFactory& make_planner,
               const std::string& architecture, const SearchLimits& limits);

}  // namespace cutune
