// Records one launch, from just before the driver receives it until it has finished.
#pragma once

#include <cuda.h>

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "formats/capture_index.h"
#include "inject/capture/launch_call.h"
#include "inject/capture/module_images.h"
#include "inject/capture/snapshot.h"

namespace cutune::capture {

using inject::LaunchCall;

/// No other thread may submit GPU work while a Recorder exists. Its methods throw CaptureError.
class Recorder {
 public:
  /// `textures` are the texture and surface objects that the program has created.
  Recorder(const Settings& settings, const Modules& modules, const inject::ModuleImages& images,
           const std::set<CUtexObject>& textures, const std::string& symbol,
           const LaunchCall& call);

  /// Call after the driver has accepted the launch.
  Recording finish();

 private:
  void wait_for_gpu(const std::string& otherwise) const;

  const Settings& settings_;
  Store store_;
  Recording recording_;
  std::optional<Snapshot> snapshot_;
};

}  // namespace cutune::capture
