// Compilation and limit checks of a candidate, for the planners that compile.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tuning/backends/planner.h"
#include "tuning/backends/variant.h"

namespace cutune {

/// Lays out a configuration's arguments. The launch has no code yet.
using LaunchFactory = std::function<Launch(const Configuration&)>;

void reject(Trial& trial, Status status, std::string reason);

/// Non-blocking. A launch that the device cannot run is not compiled.
Candidate start_compiling(const Instance& instance, Configuration configuration,
                          const TextTemplate& entry, const Toolchain& toolchain);

/// Waits for the compilation of `candidate`, and checks its launch against the kernel's limits.
void await(Candidate& candidate, const DeviceLimits& limits);

/// Call after `await`. `candidate` is illegal unless its kernel takes `parameter_types`. Propagates
/// exceptions from `make_launch`.
PlannedLaunch plan_launch(const Candidate& candidate,
                          const std::vector<std::string>& parameter_types,
                          const LaunchFactory& make_launch);

/// Awaits and plans `candidate`. A launch whose expressions fail is illegal.
PlannedLaunch finish_compiling(Candidate candidate, const DeviceLimits& limits,
                               const std::vector<std::string>& parameter_types,
                               const LaunchFactory& make_launch);

/// The program sets constants from the host. Left at zero, they would let an incorrect launch pass.
/// Throws InputError.
void reject_unset_constants(const Job& job, const Candidate& compiled);

/// Only the user knows whether a `__device__` variable is an input, an output or scratch.
void reject_unlisted_variables(const Job& job, const Candidate& compiled);

/// Returns a Result that holds the provenance of the code.
Result make_result(const Job& job, const Toolchain& toolchain, const Candidate& compiled);

}  // namespace cutune
