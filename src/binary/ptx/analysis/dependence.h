// What each value of a kernel is computed from.
#pragma once

#include <string>
#include <vector>

#include "binary/ptx/analysis/kernel_graph.h"

namespace cutune::binary::ptx {

/// By value: it is computed from what the kernel loads, its arguments aside.
std::vector<bool> find_data_dependent_values(const KernelGraph& graph);

/// By value: it is computed from the launch's special registers, and is more than a function of the
/// global thread index and the thread count. What is loaded counts as data, whatever its address.
std::vector<bool> find_shape_dependent_values(const KernelGraph& graph);

/// By value: it is computed from these values without passing through memory.
std::vector<bool> find_derived_values(const KernelGraph& graph,
                                      const std::vector<ValueId>& sources);

/// By operation: it loads from a clamped index, and only other basic blocks use the value. Unrolled
/// loops prefetch so, and discard what lies past their end.
std::vector<bool> find_speculative_loads(const KernelGraph& graph);

/// For each kernel parameter, a mask that is non-zero at the bytes that can influence a branch, an
/// address or a shape-dependent value. The other bytes are only data.
std::vector<std::string> find_control_parameter_bytes(const KernelGraph& graph);

struct WrittenVariable {
  const Variable* declaration;
  std::string float_type;  ///< The type of a floating-point store or atomic to it, if it has one.
};

/// The variables in global memory that the kernel may write.
std::vector<WrittenVariable> find_written_variables(const KernelGraph& graph);

}  // namespace cutune::binary::ptx
