// A native plugin that has been set up. Its messages become exceptions.
#pragma once

#include <span>

#include "device/api/device.h"
#include "device/api/plugin_library.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

class RunningPlugin {
 public:
  RunningPlugin(Gpu& gpu, const Problem& problem);
  RunningPlugin(const RunningPlugin&) = delete;
  RunningPlugin& operator=(const RunningPlugin&) = delete;
  ~RunningPlugin();

  void configure(const Launch& launch);
  void reset();
  void enqueue();
  std::span<const CutuneOutput> outputs();

  /// Checks each kernel that the plugin lists against the limits, and describes the first. Throws
  /// LaunchFailure.
  CheckedLaunch check_kernels();

 private:
  Gpu& gpu_;
  const CutunePlugin& plugin_;
  void* state_ = nullptr;
};

}  // namespace cutune::cuda
