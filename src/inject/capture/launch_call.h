// Reads a launch from the parameters of a driver call.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "core/launch.h"

namespace cutune::inject {

/// A call of cuLaunchKernel or a related function.
struct LaunchCall {
  CUfunction function = nullptr;  ///< Or a CUkernel.
  CUlaunchConfig config{};
  void** parameters = nullptr;
  void** extra = nullptr;
  bool is_cooperative = false;
};

/// The carveout is -1 unless `call` has that attribute.
LaunchShape read_shape(const LaunchCall& call);
bool is_cooperative(const LaunchCall& call);

/// Returns the bytes of each argument, without making the driver load the code.
std::vector<std::string> read_arguments(const LaunchCall& call);

/// Replaces each aligned word that is a device address by capture::pointer_placeholder.
void mask_pointers(std::vector<std::string>& arguments);

}  // namespace cutune::inject
