// Checks each prerequisite of tuning and capturing.
#pragma once

#include <string>
#include <vector>

#include "core/device.h"
#include "support/error.h"

namespace cutune::doctor {

struct Check {
  std::string subject;
  std::string found;
  std::string advice;                    ///< Empty if the check passed.
  ExitCode failure = ExitCode::success;  ///< Success, with advice, is a warning: tuning still runs.
};

std::vector<Check> check_machine();

/// Whether the driver of `gpu` can run code from `toolkit_version`, such as "13.0".
Check check_driver(const DeviceInfo& gpu, const std::string& toolkit_version);

/// Null if tuning can run.
const Check* first_failure(const std::vector<Check>& checks);

}  // namespace cutune::doctor
