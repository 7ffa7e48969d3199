// Finds the registers whose value is a polynomial in the launch's special registers.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "binary/ptx/analysis/interval.h"
#include "binary/ptx/analysis/kernel_graph.h"

namespace cutune::binary::ptx {

struct KernelArgument {
  std::string bytes;
  std::string unknown_bytes;  ///< Empty, or a mask that is non-zero where `bytes` may differ.
};

/// `polynomial`, plus a linear combination of values that have no polynomial. Their coefficients
/// are not tracked, so they never cancel, which keeps it right where they change in a loop.
struct SymbolicValue {
  LaunchPolynomial polynomial;
  std::set<ValueId> opaque_terms;

  bool is_invariant(const LaunchRelation& relation) const {
    return polynomial.is_invariant(relation);
  }
};

struct SymbolicValues {
  /// By value. Only a register with one unguarded definition can have one.
  std::vector<std::optional<SymbolicValue>> registers;
  /// By operation: what it computes, also where its result has other definitions.
  std::vector<std::optional<SymbolicValue>> results;
};

/// `launches` are the ranges of the special registers in each launch that the result must hold for.
/// With none, it takes it that no index overflows.
SymbolicValues compute_symbolic_values(const KernelGraph& graph,
                                       const std::vector<KernelArgument>& arguments,
                                       const std::vector<LaunchIntervals>& launches);

/// The register that `operation` defines, if that is its one result and its one definition.
std::optional<ValueId> find_sole_result(const KernelGraph& graph, const Operation& operation);

/// Calls `visit` with each reachable operation, in reverse postorder.
template <typename Visit>
void for_each_reachable_operation(const KernelGraph& graph, const Visit& visit) {
  for (const FunctionGraph& function : graph.get_functions()) {
    for (const std::size_t block : function.control_flow.get_reverse_postorder()) {
      for (const std::size_t index : function.block_operations[block])
        visit(graph.get_operations()[index]);
    }
  }
}

}  // namespace cutune::binary::ptx
