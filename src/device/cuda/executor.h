// One problem set up on the GPU. The methods are documented at the Device methods of the same name.
#pragma once

#include "device/api/device.h"

namespace cutune::cuda {

class Executor {
 public:
  virtual ~Executor() = default;

  virtual ReferenceOutput set_reference(const Launch& launch, double timeout) = 0;
  virtual ReferenceOutput probe_capture(const Launch& launch, double timeout) {
    return set_reference(launch, timeout);
  }
  virtual void add_integer_input_reference() {}
  virtual CheckedLaunch check(const Launch& launch, double timeout) = 0;
  /// A native plugin has no PTX to instrument, so it never gets this call.
  virtual device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& /*request*/,
                                                    double /*timeout*/) {
    throw LaunchFailure(Status::launch_error, "a native plugin cannot be instrumented");
  }
  virtual void run_once(const Launch& launch, double timeout) = 0;
  virtual Sample sample(const Launch& launch, SampleSize size, double timeout) = 0;

  /// Releases everything that references the kernel `code_hash`.
  virtual void release_kernel(const std::string& /*code_hash*/) {}
};

}  // namespace cutune::cuda
