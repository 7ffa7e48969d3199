#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// A self-contained page, rendered from an embedded `report_json` with no network requests.
std::string report_html(const Report& report);

}  // namespace cutune
