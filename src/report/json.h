// The report that `--json` prints, and the documents made of its parts. docs/reports.md describes
// it.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace cutune {

std::string report_json(const Report& report);
std::string error_json(const std::string& message);
std::string devices_json(const std::vector<DeviceInfo>& devices);
std::string kernels_json(const std::vector<CapturedKernelStats>& kernels);

}  // namespace cutune
