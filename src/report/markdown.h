#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// The table and the sentences of each result, as GitHub renders them.
std::string report_markdown(const Report& report, bool all_rows);

}  // namespace cutune
