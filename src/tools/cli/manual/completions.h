#pragma once

#include "tools/cli/manual/synopsis.h"

namespace cutune::manual {

std::vector<std::string> shell_names();

/// `shell` is one of `shell_names`.
std::string completion_script(const std::string& shell, const Synopsis& program);

}  // namespace cutune::manual
