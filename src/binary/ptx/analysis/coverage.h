// Decides whether the runs of a kernel left code unexecuted that depends on the block's shape.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "binary/ptx/analysis/kernel_graph.h"

namespace cutune::binary::ptx {

struct CoveragePoint {
  std::size_t operation_index;
  /// Nothing for the start of a basic block. For a `selp` that loaded data decides: the value of
  /// its predicate that selects a shape-dependent operand.
  std::optional<bool> selecting_predicate;
};

/// In the order of their operations.
std::vector<CoveragePoint> list_coverage_points(const KernelGraph& graph);

/// Describes an instruction that never ran, could run on other data or arguments, and depends on
/// the block's shape. `is_executed` has a byte for each coverage point.
///
/// Behind a branch on loaded data, any such instruction counts. Behind a branch on the arguments,
/// only an access or a collective that has no executed counterpart does, because the compiler
/// copies each loop body into a remainder loop that a given size may never enter.
std::optional<std::string> find_unexecuted_shape_dependent_code(const KernelGraph& graph,
                                                                std::string_view is_executed);

}  // namespace cutune::binary::ptx
