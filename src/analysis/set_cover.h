#pragma once

#include <cstddef>
#include <vector>

namespace cutune {

/// Finds the fewest options that include one from each list in `needs`. Each list is non-empty and
/// in order of preference. Returns the option for each need. The search is bounded: for hundreds of
/// needs that share few options, the cover is the smallest found.
std::vector<std::size_t> find_minimum_cover(const std::vector<std::vector<std::size_t>>& needs);

}  // namespace cutune
