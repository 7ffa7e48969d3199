#pragma once

#include <cstddef>

namespace cutune::cli {

/// Returns the width of stdout's terminal or `$COLUMNS`; `any_width` if stdout is not a terminal.
std::size_t terminal_width();

}  // namespace cutune::cli
