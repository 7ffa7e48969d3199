#include "device/cuda/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "device/api/device.h"

namespace cutune::cuda {

std::string describe(CUresult result) {
  const char* name = "";
  const char* text = "";
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", text, name);
}

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  constexpr std::array rejections{CUDA_ERROR_OUT_OF_MEMORY,
                                  CUDA_ERROR_INVALID_VALUE,
                                  CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
                                  CUDA_ERROR_INVALID_CLUSTER_SIZE,
                                  CUDA_ERROR_INVALID_IMAGE,
                                  CUDA_ERROR_NO_BINARY_FOR_GPU,
                                  CUDA_ERROR_NOT_FOUND};
  if (std::ranges::count(rejections, result) > 0)
    throw LaunchFailure(Status::launch_error, describe(result));
  // A display watchdog terminates a long launch and invalidates the context.
  throw LaunchFailure(result == CUDA_ERROR_LAUNCH_TIMEOUT ? Status::timeout : Status::crashed,
                      describe(result));
}

int get_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  check(cuFuncGetAttribute(&value, which, function));
  return value;
}

Event make_event() {
  CUevent event = nullptr;
  check(cuEventCreate(&event, CU_EVENT_DEFAULT));
  return Event(event);
}

}  // namespace cutune::cuda
