#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// The auto-tuning community's results format. Throws InputError unless the report has exactly one
/// result, which was timed.
std::string report_t4(const Report& report);

}  // namespace cutune
