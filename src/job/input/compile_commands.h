#pragma once

#include <filesystem>

#include "job/job.h"

namespace cutune {

/// Adds the include paths, defines and code-changing flags with which the build compiles the job's
/// source. `database` is a compile_commands.json or its directory. Throws InputError.
void add_build_flags(const std::filesystem::path& database, Job& job);

}  // namespace cutune
