// The hashes under which a journal of format version 1 stores a trial.
//
// Their bytes are frozen: any change makes `--resume` miss every stored entry. A field that is
// added to one of these types must enter the hash only where it differs from its default.
#pragma once

#include <string>

#include "core/device.h"
#include "core/launch.h"
#include "core/problem.h"

namespace cutune::formats {

/// Equal launches have equal hashes.
std::string compute_launch_hash(const Launch& launch);

/// All that a launch's time depends on, besides the launch.
struct MeasurementContext {
  std::string source_hash;
  const Launch* reference_launch;  ///< Null if the reference cannot run.
  const Problem& problem;
  const DeviceInfo& device;
  std::string settings;
};

/// Reads the problem's data files, which are hashed by content.
std::string compute_context_hash(const MeasurementContext& context);

}  // namespace cutune::formats
