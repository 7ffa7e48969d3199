// Runs nvcc in the current directory, which is the child's scratch directory.
#pragma once

#include "compiler/child/front_end.h"
#include "compiler/driver/toolkit.h"

namespace cutune::compile {

/// Also sets the result's `outside_headers` and `is_repeatable`.
FrontEndOutput compile_with_nvcc(const Toolkit& toolkit, const Request& request, Result& result);

/// Returns the nvcc command with the variant's flags, but no mode or files.
std::vector<std::string> nvcc_command(const Toolkit& toolkit, const Options& options);

}  // namespace cutune::compile
