// Finds threads that exchange values through global memory, in an order that their blocks decide.
#pragma once

#include <vector>

#include "binary/ptx/analysis/symbolic_values.h"

namespace cutune::binary::ptx {

/// A load through a pointer argument or a variable that the kernel also writes, from another
/// address than a store of the same thread; null if there is none. Only the arguments' unknown
/// bytes count as pointers, and different pointers are taken not to overlap.
const Operation* find_load_of_foreign_store(const KernelGraph& graph,
                                            const SymbolicValues& symbolic,
                                            const std::vector<KernelArgument>& arguments);

}  // namespace cutune::binary::ptx
