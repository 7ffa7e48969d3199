// Tests launches against a baseline with the access checker and on generated inputs.
#pragma once

#include <functional>

#include "device/api/equivalence.h"
#include "device/cuda/workspace.h"

namespace cutune::device {

using FindKernel = std::function<const cuda::LoadedKernel&(const std::string& code_hash)>;

/// `timeout` is for one launch that is not instrumented. Throws LaunchFailure if the worker must
/// end.
EquivalenceReply test_equivalence(cuda::Gpu& gpu, cuda::Workspace& workspace,
                                  const FindKernel& find_kernel, const EquivalenceRequest& request,
                                  double timeout);

}  // namespace cutune::device
