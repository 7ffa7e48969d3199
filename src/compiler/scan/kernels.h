#pragma once

#include <deque>
#include <vector>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

/// Returns each `__global__` function once, with the built-ins that it and its callees read.
std::vector<KernelDeclaration> find_kernels(const std::deque<ScannedFile>& files);

/// Returns a function's name, with its namespaces and qualifiers.
std::string full_name(const Tokens& code, const Declaration& declaration);

}  // namespace cutune::compile
