#pragma once

#include <algorithm>
#include <string>

namespace cutune::device {

/// Both arguments are empty or a `TestOutcome::coverage` of the same kernel.
inline void merge_coverage(std::string& coverage, const std::string& more) {
  coverage.resize(std::max(coverage.size(), more.size()));
  for (std::size_t i = 0; i < more.size(); ++i) coverage[i] = std::max(coverage[i], more[i]);
}

}  // namespace cutune::device
