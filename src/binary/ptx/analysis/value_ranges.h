// Interval analysis for a set of threads: which blocks of the kernel they can reach.
#pragma once

#include <vector>

#include "binary/ptx/analysis/symbolic_values.h"

namespace cutune::binary::ptx {

/// For each basic block of the kernel. In `threads`, %tid's variables stand for the global index.
std::vector<bool> find_reachable_blocks(const KernelGraph& graph, const SymbolicValues& symbolic,
                                        const LaunchIntervals& threads);

}  // namespace cutune::binary::ptx
