// Finds the special values that a kernel looks for in its data, which random inputs never hold.
#pragma once

#include <vector>

#include "binary/ptx/analysis/symbolic_values.h"

namespace cutune::binary::ptx {

struct ComparedConstants {
  std::vector<std::int64_t> integers;
  std::vector<double> floats;  ///< With NaN if the kernel tests for it.
};

/// The literals and arguments that a loaded value is tested for equality with, each once.
ComparedConstants find_compared_constants(const KernelGraph& graph,
                                          const std::vector<KernelArgument>& arguments);

}  // namespace cutune::binary::ptx
