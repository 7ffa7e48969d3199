// The sentences under a result's table.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace cutune {

/// Returns the varying parameters, except the block's, which has its own column.
std::vector<std::string> shown_parameters(const Result& result);

/// Formats the block with as many axes as the launch has: "256x1x1".
std::string block_text(const Trial& trial);

/// "block 16x16, TILE=4": what to write into the program.
std::string describe_launch(const Trial& trial, const std::vector<std::string>& parameters);

std::string format_summary(const Result& result);

}  // namespace cutune
