// Identifies the captured kernels whose block must not be varied without their source. With another
// block, such a kernel may wait for threads that do not exist, and hang the GPU.
#pragma once

#include <string>

#include "job/job.h"

namespace cutune::job {

/// Whether the kernel belongs to one of NVIDIA's libraries or to a framework, by its file or its
/// name.
bool is_library_kernel(const CapturedLaunch& captured);

/// Completes "its block is fixed, because ..."; empty if the block may be varied.
std::string find_fixed_block_reason(const CapturedLaunch& captured);

}  // namespace cutune::job
