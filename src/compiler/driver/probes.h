// Code appended to the user's source so that the PTX names the kernel and describes its types. None
// of it reaches the cubin.
#pragma once

#include <string>

#include "compiler/driver/compile_spec.h"

namespace cutune::compile {

/// The category that a probe assigns to a type.
enum class Shape { plain, pointer, array, record };

std::string generate_probes(const CompileSpec& spec);

/// Returns `log`, with errors in the probes rewritten in terms of the user's code.
std::string explain_errors(const std::string& log, const CompileSpec& spec);

}  // namespace cutune::compile
