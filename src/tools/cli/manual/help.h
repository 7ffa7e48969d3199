#pragma once

#include "tools/cli/manual/synopsis.h"

namespace cutune::manual {

/// Returns the --help text, wrapped to `width` at word boundaries.
std::string help_text(const Synopsis& synopsis, std::size_t width);

}  // namespace cutune::manual
