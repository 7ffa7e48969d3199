// Cuts a module down to some of its functions and variables.
#pragma once

#include <set>
#include <string>

#include "binary/ptx/ast.h"

namespace cutune::binary::ptx {

using SymbolSet = std::set<std::string, std::less<>>;

/// The names in the text of an initializer or an expression.
SymbolSet find_identifiers(std::string_view text);

/// Those of `roots` that the module declares, and all that they refer to.
SymbolSet find_reachable_symbols(const Module& module, const SymbolSet& roots);

/// Removes what `roots` do not refer to. A module with debugging tables stays whole, since those
/// refer to every symbol.
void remove_unreachable_symbols(Module& module, const SymbolSet& roots);

/// Makes those of `symbols` that have internal linkage visible to cuModuleGetGlobal.
void export_symbols(Module& module, const SymbolSet& symbols);

}  // namespace cutune::binary::ptx
