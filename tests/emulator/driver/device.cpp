// The driver API's devices, contexts, streams and events.
#include <cstring>

#include "emulator/driver/context.h"

using cutune::test::emulator::get_context;

struct CUevent_st {
  std::uint64_t time_ns = 0;
};

namespace {

#define CUTUNE_ATTRIBUTE(name, value) {CU_DEVICE_ATTRIBUTE_##name, value}

/// The limits of sm_90, with few multiprocessors and a small cache. Any other attribute is 0.
const std::map<CUdevice_attribute, int> attributes{
    CUTUNE_ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR, 9),
    CUTUNE_ATTRIBUTE(MULTIPROCESSOR_COUNT, 1),
    CUTUNE_ATTRIBUTE(WARP_SIZE, 32),
    CUTUNE_ATTRIBUTE(MAX_THREADS_PER_BLOCK, 1024),
    CUTUNE_ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR, 2048),
    CUTUNE_ATTRIBUTE(MAX_REGISTERS_PER_BLOCK, 65536),
    CUTUNE_ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR, 65536),
    CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_X, 1024),
    CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_Y, 1024),
    CUTUNE_ATTRIBUTE(MAX_BLOCK_DIM_Z, 64),
    CUTUNE_ATTRIBUTE(MAX_GRID_DIM_X, 0x7fffffff),
    CUTUNE_ATTRIBUTE(MAX_GRID_DIM_Y, 65535),
    CUTUNE_ATTRIBUTE(MAX_GRID_DIM_Z, 65535),
    CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10),
    CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10),
    CUTUNE_ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10),
    CUTUNE_ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK, 1024),
    CUTUNE_ATTRIBUTE(L2_CACHE_SIZE, 1024),
    CUTUNE_ATTRIBUTE(CLOCK_RATE, 1'000'000),
    CUTUNE_ATTRIBUTE(MEMORY_CLOCK_RATE, 1'000'000),
    CUTUNE_ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH, 4096),
    CUTUNE_ATTRIBUTE(VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1)};

template <typename Output, typename Value>
CUresult assign(Output* output, Value value) {
  *output = value;
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned) { return CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return assign(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return assign(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int index) { return assign(device, index); }
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice) { return assign(uuid, CUuuid{}); }
CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice) { return assign(bytes, 1U << 31); }

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::strncpy(name, "Emulated GPU", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  return assign(value, attributes.contains(attribute) ? attributes.at(attribute) : 0);
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static std::string number;
  number = std::to_string(error);
  return assign(name, number.c_str());
}

CUresult cuGetErrorString(CUresult, const char** text) { return assign(text, "emulated error"); }

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return assign(context, nullptr); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize() { return get_context().sticky_error; }

CUresult cuStreamCreate(CUstream* stream, unsigned) { return assign(stream, nullptr); }
CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return get_context().sticky_error; }

CUresult cuEventCreate(CUevent* event, unsigned) { return assign(event, new CUevent_st); }
CUresult cuEventQuery(CUevent) { return get_context().sticky_error; }
CUresult cuEventRecord(CUevent event, CUstream) {
  return assign(&event->time_ns, get_context().clock_ns);
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return assign(milliseconds, static_cast<float>(end->time_ns - start->time_ns) / 1e6F);
}

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}
