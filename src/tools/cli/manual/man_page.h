#pragma once

#include "tools/cli/manual/synopsis.h"

namespace cutune::manual {

/// cutune(1), in roff.
std::string man_page(const Synopsis& program);

}  // namespace cutune::manual
