#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cutune {

/// " Did you mean 'x'?" for the known name nearest to `typed`, or "" if none is near.
std::string format_suggestion(std::string_view typed, const std::vector<std::string>& known);

}  // namespace cutune
