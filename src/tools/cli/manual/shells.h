// One completion script per shell. A first argument that is not a command goes to the default
// command.
#pragma once

#include "tools/cli/manual/synopsis.h"

namespace cutune::manual {

std::string bash_completions(const Synopsis& program);
std::string fish_completions(const Synopsis& program);
std::string zsh_completions(const Synopsis& program);

}  // namespace cutune::manual
