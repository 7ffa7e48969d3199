// Runs a user's program with the capture library injected.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/capture_index.h"

namespace cutune::capture {

/// Installed next to the cutune executable.
constexpr const char* library_name = "libcutune-capture.so";

/// The program inherits our terminal, files and signals. Returns its waitpid status. Throws
/// InputError if it cannot be started.
int run_program(const std::vector<std::string>& command, const Settings& settings,
                const std::filesystem::path& cupti, bool stdout_to_stderr);

/// Exits with the exit code or signal in the waitpid `status`.
[[noreturn]] void exit_with_child_status(int status);

}  // namespace cutune::capture
