#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace cutune::capture {

/// Why a launch is not recorded. The message completes "not captured: ...".
class CaptureError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  const char* text = "an unknown error";
  cuGetErrorString(result, &text);
  throw CaptureError(std::string("the driver reports: ") + text);
}

}  // namespace cutune::capture
