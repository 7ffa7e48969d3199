// Parses the command line, and handles --help and --version.
#pragma once

#include <string>
#include <vector>

#include "tools/cli/commands.h"

namespace cutune::cli {

/// `words` excludes the program's name. Throws InputError.
Invocation parse_arguments(std::vector<std::string> words);

}  // namespace cutune::cli
