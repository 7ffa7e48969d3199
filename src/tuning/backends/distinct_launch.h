// Overlays a capture's listed launch on its recorded launch.
#pragma once

#include "tuning/backends/program_launches.h"

namespace cutune::tuning {

/// Returns `recorded` with the shape and scalar arguments of `listed`; pointers are unchanged.
ProgramLaunch make_program_launch(const CapturedLaunch& captured, const Runnable& recorded,
                                  const capture::DistinctLaunch& listed);

/// The job's variables that differ for `launch`: its thread counts and its integer arguments.
Scope get_launch_variables(const Job& job, const Launch& launch);

}  // namespace cutune::tuning
