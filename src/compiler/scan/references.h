// Finds references between declarations by name alone, so the result is an over-approximation.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

/// Returns `names`, and the macros whose expansion may contain one of them.
Names find_macro_users(const std::deque<ScannedFile>& files, const Names& names);

struct EntryDeclaration {
  const ScannedFile* file = nullptr;
  const Declaration* declaration = nullptr;
};

/// Returns the declarations of the kernels that `entries` name; of all kernels if `entries` is
/// empty.
std::vector<EntryDeclaration> find_entry_declarations(const std::deque<ScannedFile>& files,
                                                      const std::vector<KernelDeclaration>& kernels,
                                                      const std::vector<std::string>& entries);

/// Returns `roots`, the declarations that `entries` name as template arguments, and all that they
/// reference.
std::set<const Declaration*> find_reachable_declarations(const std::deque<ScannedFile>& files,
                                                         const std::vector<EntryDeclaration>& roots,
                                                         const std::vector<std::string>& entries);

}  // namespace cutune::compile
