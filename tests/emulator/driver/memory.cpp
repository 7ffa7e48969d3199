// The driver API's allocations and copies.
#include <sys/mman.h>

#include <cstring>

#include "emulator/driver/context.h"

using cutune::test::emulator::get_context;

namespace {

constexpr std::size_t page_bytes = 4096;

std::byte* to_pointer(CUdeviceptr address) { return std::bit_cast<std::byte*>(address); }

CUresult copy_bytes(void* destination, const void* source, std::size_t byte_count) {
  if (byte_count > 0) std::memmove(destination, source, byte_count);
  return get_context().sticky_error;
}

}  // namespace

CUresult cuMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  cuDeviceTotalMem(total_bytes, 0);
  return cuDeviceTotalMem(free_bytes, 0);
}

CUresult cuMemGetAllocationGranularity(std::size_t* granularity, const CUmemAllocationProp*,
                                       CUmemAllocationGranularity_flags) {
  *granularity = page_bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr* address, std::size_t byte_count, std::size_t, CUdeviceptr,
                             unsigned long long) {
  void* pages = mmap(nullptr, byte_count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *address = reinterpret_cast<CUdeviceptr>(pages);
  return pages == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, std::size_t byte_count) {
  munmap(to_pointer(address), byte_count);
  return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, std::size_t byte_count, std::size_t,
                  CUmemGenericAllocationHandle, unsigned long long) {
  mprotect(to_pointer(address), byte_count, PROT_READ | PROT_WRITE);
  // New device memory holds anything, so nothing may rely on zeros.
  std::memset(to_pointer(address), 0xa5, byte_count);
  get_context().global_memory.add_range(address, byte_count);
  return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, std::size_t) {
  get_context().global_memory.remove_range(address);
  return CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle*, std::size_t, const CUmemAllocationProp*,
                     unsigned long long) {
  return CUDA_SUCCESS;
}
CUresult cuMemRelease(CUmemGenericAllocationHandle) { return CUDA_SUCCESS; }
CUresult cuMemSetAccess(CUdeviceptr, std::size_t, const CUmemAccessDesc*, std::size_t) {
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t byte_count) {
  const CUresult result = cuMemAddressReserve(address, byte_count, 0, 0, 0);
  return result == CUDA_SUCCESS ? cuMemMap(*address, byte_count, 0, 0, 0) : result;
}

CUresult cuMemFree(CUdeviceptr address) {
  cuMemAddressFree(address, get_context().global_memory.get_byte_count(address));
  return cuMemUnmap(address, 0);
}

CUresult cuMemHostAlloc(void** pointer, std::size_t byte_count, unsigned) {
  CUdeviceptr address = 0;
  const CUresult result = cuMemAlloc(&address, byte_count);
  *pointer = to_pointer(address);
  return result;
}

CUresult cuMemFreeHost(void* pointer) { return cuMemFree(reinterpret_cast<CUdeviceptr>(pointer)); }

CUresult cuMemcpy(CUdeviceptr destination, CUdeviceptr source, std::size_t byte_count) {
  return copy_bytes(to_pointer(destination), to_pointer(source), byte_count);
}

CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr source, std::size_t byte_count,
                       CUstream) {
  return cuMemcpy(destination, source, byte_count);
}

/// Between device addresses only.
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream) {
  for (std::size_t row = 0; row < copy->Height; ++row) {
    cuMemcpy(copy->dstDevice + row * copy->dstPitch, copy->srcDevice + row * copy->srcPitch,
             copy->WidthInBytes);
  }
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr destination, const void* source, std::size_t byte_count) {
  if (byte_count > 0 && !get_context().global_memory.contains(destination, byte_count))
    return CUDA_ERROR_INVALID_VALUE;
  return copy_bytes(to_pointer(destination), source, byte_count);
}

CUresult cuMemcpyDtoH(void* destination, CUdeviceptr source, std::size_t byte_count) {
  if (byte_count > 0 && !get_context().global_memory.contains(source, byte_count))
    return CUDA_ERROR_INVALID_VALUE;
  return copy_bytes(destination, to_pointer(source), byte_count);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, std::size_t count, CUstream) {
  if (count == 0) return CUDA_SUCCESS;
  if (!get_context().global_memory.contains(address, count)) return CUDA_ERROR_INVALID_VALUE;
  std::memset(to_pointer(address), value, count);
  return CUDA_SUCCESS;
}
