// The executor for a native plugin. Its runs may copy, call libraries and wait, so they are timed
// as they are issued, with no graph and no blocking kernel.
#pragma once

#include <memory>

#include "device/cuda/executor.h"
#include "device/cuda/graph_timer.h"

namespace cutune::cuda {

std::unique_ptr<Executor> make_native_executor(Gpu& gpu, GraphTimer& timer, const Problem& problem);

}  // namespace cutune::cuda
