// The hard limits on a launch. Each function describes the violated limit, or returns nullopt.
#pragma once

#include <optional>
#include <string>

#include "core/device.h"
#include "core/launch.h"

namespace cutune {

/// Checks the limits that are known before compilation.
std::optional<std::string> find_device_limit_violation(const LaunchShape& shape,
                                                       const DeviceLimits& limits);

/// Checks the remaining limits, for a `shape` that violates no device limit.
std::optional<std::string> broken_kernel_limit(const LaunchShape& shape,
                                               const KernelResources& kernel,
                                               const DeviceLimits& limits);

/// "256", "16x16" or "8x8x4".
std::string to_text(const Dim3& size);

}  // namespace cutune
