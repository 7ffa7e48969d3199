// Extracts the command-line definition from CLI11.
#pragma once

#include "tools/cli/manual/synopsis.h"

namespace CLI {
class App;
}

namespace cutune::cli {

manual::Synopsis make_synopsis(const CLI::App& command);
manual::Synopsis synopsis_of_program();

}  // namespace cutune::cli
