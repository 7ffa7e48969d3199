#pragma once

#include "device/api/device.h"

namespace cutune {

/// The worker's `main`: answers the supervisor until the channel closes or the GPU is lost.
[[noreturn]] void serve(Device& device);

}  // namespace cutune
