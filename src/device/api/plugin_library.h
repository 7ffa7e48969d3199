// Loads shared libraries. Only helper processes do this, so that a plugin cannot crash cutune.
#pragma once

#include <string>

#include "plugin/cutune/plugin.h"

namespace cutune {

/// Returns the library's handle. Throws InputError, whose message calls the library `what`.
void* load_library(const std::string& path, const char* what);

/// The library stays loaded. Throws InputError if it is not a complete plugin of our ABI version.
const CutunePlugin& open_plugin(const std::string& path);

}  // namespace cutune
