// The executor for kernels that cutune compiled. It owns their buffers.
#pragma once

#include <map>
#include <memory>

#include "device/cuda/executor.h"
#include "device/cuda/graph_timer.h"
#include "device/cuda/loaded_kernel.h"

namespace cutune::cuda {

/// Keyed by code hash.
using LoadedKernels = std::map<std::string, std::shared_ptr<const LoadedKernel>>;

std::unique_ptr<Executor> make_source_executor(Gpu& gpu, GraphTimer& timer,
                                               const LoadedKernels& kernels,
                                               const Problem& problem);

}  // namespace cutune::cuda
