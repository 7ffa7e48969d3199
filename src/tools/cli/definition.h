// The single definition of the commands and flags, from which help, the man page and completions
// are generated.
#pragma once

#include <CLI/CLI.hpp>

#include "tools/cli/commands.h"

namespace cutune::cli {

/// When `app` parses, it fills `invocation`. Its footer holds examples, one on each line.
void define_command_line(CLI::App& app, Invocation& invocation);

}  // namespace cutune::cli
