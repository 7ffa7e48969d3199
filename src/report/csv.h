#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// One row per trial of each result. Text is escaped against spreadsheet formula injection.
std::string report_csv(const Report& report);

}  // namespace cutune
