#pragma once

#include <string_view>

#include "binary/ptx/ast.h"
#include "core/kernel.h"

namespace cutune::compile {

/// Reads the kernel's directives and the log of `ptxas -v`.
KernelResources query_resources(const binary::ptx::Function& kernel, std::string_view ptxas_log);

}  // namespace cutune::compile
