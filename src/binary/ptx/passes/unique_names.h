// Gives each name in a function one meaning, which the analyses rely on.
#pragma once

#include <string_view>

#include "binary/ptx/ast.h"

namespace cutune::binary::ptx {

/// Renames what a nested scope declares, as inline assembly and call sequences do.
void make_names_unique(Function& function);

/// The register of `%r1.b0` or `%tid.x`, without the part that selects from it.
std::string_view remove_selector(std::string_view name);

/// The name under which `.reg %r<8>` declares `%r5`.
std::string_view remove_register_index(std::string_view name);

}  // namespace cutune::binary::ptx
