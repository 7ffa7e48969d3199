#include "device/cuda/memory.h"

#include <algorithm>

#include "device/cuda/driver.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

constexpr std::int64_t driver_reserve_bytes = 256 << 20;
constexpr std::int64_t fence_bytes = 1 << 30;

}  // namespace

std::int64_t available_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cuMemGetInfo(&free, &total));
  return std::max<std::int64_t>(static_cast<std::int64_t>(free) - driver_reserve_bytes, 0);
}

Memory Memory::on_device(std::int64_t bytes) {
  CUdeviceptr address = 0;
  check(cuMemAlloc(&address, std::max<std::int64_t>(bytes, 1)));
  return {reinterpret_cast<void*>(address),
          [](void* held) { cuMemFree(reinterpret_cast<CUdeviceptr>(held)); }};
}

Memory Memory::on_host(std::int64_t bytes) {
  void* pointer = nullptr;
  check(cuMemHostAlloc(&pointer, std::max<std::int64_t>(bytes, 1), CU_MEMHOSTALLOC_DEVICEMAP));
  return {pointer, [](void* held) { cuMemFreeHost(held); }};
}

Memory Memory::allocate_with_host_fallback(std::int64_t bytes) {
  return bytes <= available_bytes() ? on_device(bytes) : on_host(bytes);
}

GuardPageMemory::GuardPageMemory(std::int64_t bytes, int device) {
  int can_map = 0;
  check(cuDeviceGetAttribute(&can_map, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                             device));
  if (can_map == 0) {
    throw UnavailableError(
        "GPU {} has no virtual memory management, which cutune needs to catch accesses outside a "
        "buffer. Some vGPU profiles turn it off.",
        device);
  }
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  std::size_t unit = 0;
  check(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED));
  size_ = round_up(bytes, static_cast<std::int64_t>(unit));

  CUmemGenericAllocationHandle pages = 0;
  check(cuMemCreate(&pages, size_, &properties, 0));
  check(cuMemAddressReserve(&reserved_, size_ + 2 * fence_bytes, unit, 0, 0));
  check(cuMemMap(begin(), size_, 0, pages, 0));
  check(cuMemRelease(pages));  // The mapping keeps the pages alive.
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  check(cuMemSetAccess(begin(), size_, &access, 1));
}

GuardPageMemory::~GuardPageMemory() {
  cuCtxSynchronize();  // Unlike cuMemFree, unmapping does not wait for the memory's last user.
  cuMemUnmap(begin(), size_);
  cuMemAddressFree(reserved_, size_ + 2 * fence_bytes);
}

Address GuardPageMemory::begin() const { return reserved_ + fence_bytes; }

}  // namespace cutune::cuda
