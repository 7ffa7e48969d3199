#pragma once

#include <string>
#include <vector>

#include "core/device.h"
#include "core/launch.h"

namespace cutune {

struct Occupancy {
  int blocks_per_sm = 0;  ///< 0 if not even one block fits.
  /// A subset of "warps", "blocks", "registers", "shared_memory" and "barriers".
  std::vector<std::string> limited_by;
};

/// From the toolkit's occupancy calculator, which needs no GPU.
Occupancy compute_occupancy(const LaunchShape& shape, const KernelResources& kernel,
                            const DeviceLimits& limits);

/// The fraction of an SM's warps that `blocks_per_sm` blocks of `shape` keep resident, from 0 to 1.
double compute_occupancy_fraction(const LaunchShape& shape, int blocks_per_sm,
                                  const DeviceLimits& limits);

/// The ratio of the grid's `blocks` to the number that can be resident on the GPU at once.
double compute_waves(const Dim3& blocks, int blocks_per_sm, const DeviceLimits& limits);

}  // namespace cutune
