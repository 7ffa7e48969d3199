#pragma once

#include <vector>

#include "core/device.h"

namespace cutune::cuda {

/// Lists the GPUs in CUDA_VISIBLE_DEVICES order. Throws UnavailableError if none is visible.
std::vector<DeviceInfo> list_gpus();

}  // namespace cutune::cuda
