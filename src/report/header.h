#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// A C++17 header that looks up a launch by GPU and problem size. Throws InputError if there is no
/// launch to export, or if results of one kernel are incompatible.
std::string report_header(const Report& report);

}  // namespace cutune
