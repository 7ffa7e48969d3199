// Error checking and ownership for the CUDA driver API.
#pragma once

#include <cuda.h>

#include <memory>
#include <string>
#include <type_traits>

namespace cutune::cuda {

/// "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)".
std::string describe(CUresult result);

/// Throws LaunchFailure. A kernel's fault is reported by the next driver call, so any error counts
/// as a crash, except those that leave the context usable: out of memory, and rejected code or
/// launches.
void check(CUresult result);

int get_attribute(CUfunction function, CUfunction_attribute which);

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <typename Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

using Event = Owned<CUevent, cuEventDestroy>;

Event make_event();

}  // namespace cutune::cuda
