#include "tuning/backends/planners.h"

#include "tuning/backends/capture_planner.h"
#include "tuning/backends/native_planner.h"
#include "tuning/backends/source_planner.h"

namespace cutune {

std::vector<PlannerFactory> make_planner_factories(const Job& job,
                                                   const std::optional<Source>& source,
                                                   Compiler& compiler,
                                                   const std::string& architecture) {
  std::optional<Toolchain> toolchain;
  if (source) toolchain.emplace(Toolchain{compiler, *source, architecture});
  if (!job.captured) return {toolchain ? source_planners(*toolchain) : make_native_planner};
  std::vector<PlannerFactory> planners;
  for (const PointerInterpretation& reading : list_pointer_interpretations(job.captured->recording))
    planners.push_back(capture_planners(toolchain, reading));
  return planners;
}

}  // namespace cutune
