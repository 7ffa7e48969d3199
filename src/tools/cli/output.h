// Where a command's output goes: stdout and the -o file.
#pragma once

#include <string_view>

#include "tools/cli/commands.h"

namespace cutune::cli {

/// Throws SystemError if the write to stdout fails.
void print(std::string_view text);

/// Raises SIGPIPE if stdout's reader has closed the pipe. Deferred so that -o is still written.
void end_if_pipe_closed();

/// Rejects an -o file that is unwritable or is the job's own file, before any work is done.
void check_output_file(const Options& options, const Job& job);

/// Quotes `text` if a shell requires it.
std::string quote_shell_argument(const std::string& text);

}  // namespace cutune::cli
