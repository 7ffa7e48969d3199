// Finds the variable that each pointer points into, so that its accesses have known bounds.
#pragma once

#include <optional>
#include <vector>

#include "binary/ptx/analysis/kernel_graph.h"

namespace cutune::binary::ptx {

/// By value: the variable whose address it is an offset from on every path, if there is one.
std::vector<std::optional<ValueId>> find_pointer_origins(const KernelGraph& graph);

}  // namespace cutune::binary::ptx
