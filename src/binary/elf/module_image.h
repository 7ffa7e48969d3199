// Reads what a capture stores of a module.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cutune::binary {

/// `image` is PTX text, or a fatbin whose first entry is PTX. Nothing if it is damaged.
std::optional<std::string> extract_ptx(std::string_view image);

/// Whether the kernel was compiled with `.reqntid`. False for a damaged cubin.
bool has_required_block(std::string_view cubin, std::string_view kernel_symbol);

}  // namespace cutune::binary
