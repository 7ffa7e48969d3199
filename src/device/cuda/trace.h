#pragma once

#include <functional>

#include "device/api/timeline.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

/// Records, with CUPTI, the GPU work that `enqueue` starts. `wait` must return once that work has
/// finished. Tracing slows launches, so it is off for every timed run.
Timeline trace(Gpu& gpu, const std::function<void()>& enqueue, const std::function<void()>& wait);

}  // namespace cutune::cuda
