#include "device/cuda/gpu_list.h"

#include <array>
#include <fstream>

#include "device/cuda/driver.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

int attribute(CUdevice_attribute which, CUdevice device) {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, device));
  return value;
}

#define CUTUNE_ATTRIBUTE(name) attribute(CU_DEVICE_ATTRIBUTE_##name, device)

DeviceLimits query_limits(CUdevice device) {
  DeviceLimits limits{
      .major = CUTUNE_ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR),
      .minor = CUTUNE_ATTRIBUTE(COMPUTE_CAPABILITY_MINOR),
      .sm_count = CUTUNE_ATTRIBUTE(MULTIPROCESSOR_COUNT),
      .warp_size = CUTUNE_ATTRIBUTE(WARP_SIZE),
      .max_threads_per_block = CUTUNE_ATTRIBUTE(MAX_THREADS_PER_BLOCK),
      .max_threads_per_sm = CUTUNE_ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR),
      .registers_per_block = CUTUNE_ATTRIBUTE(MAX_REGISTERS_PER_BLOCK),
      .registers_per_sm = CUTUNE_ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR),
      .max_block = {CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_X), CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_Y),
                    CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_Z)},
      .max_grid = {CUTUNE_ATTRIBUTE(MAX_GRID_DIM_X), CUTUNE_ATTRIBUTE(MAX_GRID_DIM_Y),
                   CUTUNE_ATTRIBUTE(MAX_GRID_DIM_Z)},
      .max_static_shared_bytes = CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK),
      .max_shared_bytes_per_block = CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_bytes_per_sm = CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .reserved_shared_bytes = CUTUNE_ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK)};
  if (CUTUNE_ATTRIBUTE(CLUSTER_LAUNCH)) {
    limits.max_cluster_blocks = get_max_cluster_size(limits.max_threads_per_sm);
  }
  return limits;
}

/// Returns the UUID in the format of nvidia-smi and CUDA_VISIBLE_DEVICES.
std::string query_uuid(CUdevice device) {
  CUuuid uuid{};
  check(cuDeviceGetUuid(&uuid, device));
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text +=
        fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

DeviceInfo query_device_info(int index) {
  CUdevice device = 0;
  check(cuDeviceGet(&device, index));
  std::array<char, 256> name{};
  check(cuDeviceGetName(name.data(), name.size(), device));
  std::size_t memory = 0;
  check(cuDeviceTotalMem(&memory, device));
  int version = 0;
  check(cuDriverGetVersion(&version));
  std::string driver;
  std::ifstream("/sys/module/nvidia/version") >> driver;
  // The bus carries two transfers in each cycle of a clock given in kHz.
  const double peak_gb_per_s =
      2e-6 * CUTUNE_ATTRIBUTE(MEMORY_CLOCK_RATE) * CUTUNE_ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH) / 8;
  return {.index = index,
          .name = name.data(),
          .uuid = query_uuid(device),
          .driver = driver,
          .driver_cuda = fmt::format("{}.{}", version / 1000, version % 1000 / 10),
          .memory_bytes = static_cast<std::int64_t>(memory),
          .l2_bytes = CUTUNE_ATTRIBUTE(L2_CACHE_SIZE),
          .clock_mhz = CUTUNE_ATTRIBUTE(CLOCK_RATE) / 1000.0,
          .peak_gb_per_s = peak_gb_per_s,
          .has_watchdog = CUTUNE_ATTRIBUTE(KERNEL_EXEC_TIMEOUT) != 0,
          .limits = query_limits(device)};
}

}  // namespace

std::vector<DeviceInfo> list_gpus() {
  const CUresult started = cuInit(0);
  if (started != CUDA_SUCCESS) throw UnavailableError("no usable GPU: {}", describe(started));
  int count = 0;
  check(cuDeviceGetCount(&count));
  std::vector<DeviceInfo> gpus;
  gpus.reserve(count);
  for (int index = 0; index < count; ++index) gpus.push_back(query_device_info(index));
  return gpus;
}

}  // namespace cutune::cuda
