// Proves that a kernel computes the same with two block shapes.
//
// Threads are matched by their global index, %ctaid * %ntid + %tid. The proof has three parts:
// threads do not communicate; every value that reaches a branch, an
// address or memory is the same for matched threads; and a thread that only one launch has does
// nothing.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "binary/ptx/analysis/symbolic_values.h"

namespace cutune::binary::ptx {

struct LaunchDimensions {
  std::array<std::int64_t, axis_count> block{1, 1, 1};
  std::array<std::int64_t, axis_count> grid{1, 1, 1};

  bool operator==(const LaunchDimensions&) const = default;
};

/// Nothing if the two launches are proved equivalent on `arguments`, whatever memory holds; else
/// the first obstacle. Equal launches are treated as if their blocks differed in x.
std::optional<std::string> find_shape_dependence(const KernelGraph& graph,
                                                 const std::vector<KernelArgument>& arguments,
                                                 const LaunchDimensions& first,
                                                 const LaunchDimensions& second);

}  // namespace cutune::binary::ptx
