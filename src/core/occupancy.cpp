#include "core/occupancy.h"

#include <cuda_occupancy.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/rounding.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr auto limit_labels = std::to_array<std::pair<unsigned, const char*>>({
    {OCC_LIMIT_WARPS, "warps"},
    {OCC_LIMIT_BLOCKS, "blocks"},
    {OCC_LIMIT_REGISTERS, "registers"},
    {OCC_LIMIT_SHARED_MEMORY, "shared_memory"},
    {OCC_LIMIT_BARRIERS, "barriers"},
});

cudaOccDeviceProp make_properties(const DeviceLimits& limits) {
  cudaOccDeviceProp device;
  device.computeMajor = limits.major;
  device.computeMinor = limits.minor;
  device.maxThreadsPerBlock = limits.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = limits.max_threads_per_sm;
  device.regsPerBlock = limits.registers_per_block;
  device.regsPerMultiprocessor = limits.registers_per_sm;
  device.warpSize = limits.warp_size;
  device.sharedMemPerBlock = limits.max_static_shared_bytes;
  device.sharedMemPerMultiprocessor = limits.shared_bytes_per_sm;
  device.numSms = std::max(limits.sm_count, 1);
  device.sharedMemPerBlockOptin = limits.max_shared_bytes_per_block;
  device.reservedSharedMemPerBlock = limits.reserved_shared_bytes;
  return device;
}

}  // namespace

Occupancy compute_occupancy(const LaunchShape& shape, const KernelResources& kernel,
                            const DeviceLimits& limits) {
  const cudaOccDeviceProp device = make_properties(limits);
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = limits.max_threads_per_block;
  function.numRegs = kernel.registers;
  function.sharedSizeBytes = kernel.static_shared_bytes;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = shape.shared_bytes;
  function.numBlockBarriers = kernel.barriers;
  cudaOccDeviceState state;
  state.carveoutConfig = shape.carveout;

  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state,
                                              static_cast<int>(volume(shape.block)),
                                              shape.shared_bytes) != CUDA_OCC_SUCCESS) {
    throw UnavailableError("the CUDA Toolkit that cutune was built with does not know {}",
                           limits.architecture());
  }
  Occupancy occupancy{.blocks_per_sm = result.activeBlocksPerMultiprocessor};
  for (const auto& [bit, label] : limit_labels) {
    if (result.limitingFactors & bit) occupancy.limited_by.emplace_back(label);
  }
  return occupancy;
}

double compute_occupancy_fraction(const LaunchShape& shape, int blocks_per_sm,
                                  const DeviceLimits& limits) {
  const std::int64_t warps = ceil_div(volume(shape.block), limits.warp_size);
  return static_cast<double>(warps * blocks_per_sm * limits.warp_size) / limits.max_threads_per_sm;
}

double compute_waves(const Dim3& blocks, int blocks_per_sm, const DeviceLimits& limits) {
  return static_cast<double>(volume(blocks)) / (blocks_per_sm * limits.sm_count);
}

}  // namespace cutune
