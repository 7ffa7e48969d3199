// A captured output may have held its result before the launch ran, as zeros or as the last
// iteration's output. A launch that skipped those words would pass, unless they are poisoned first.
#pragma once

#include "device/cuda/workspace.h"

namespace cutune::cuda {

/// Finds the words that `launch` overwrites with their existing value, and makes `workspace` poison
/// them. Returns false if there are none. Runs `launch` on modified data, so it may throw
/// LaunchFailure.
bool poison_silent_stores(Gpu& gpu, Workspace& workspace, const LoadedKernel& kernel,
                          const Launch& launch, double timeout);

}  // namespace cutune::cuda
