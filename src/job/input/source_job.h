// Infers settings from a kernel's declaration when no job file specifies them.
#pragma once

#include <string>
#include <vector>

#include "compiler/scan/source.h"
#include "job/job.h"

namespace cutune {

/// Returns the declaration that the job's entry names, or null if `source` has none, as for a
/// kernel that a macro defines. With no entry, selects the source's only kernel or throws
/// InputError.
const KernelDeclaration* resolve_entry_point(Job& job, const Source& source);

/// Qualifies symbols with their namespaces, and converts overrides that name a variable to symbols.
void settle_symbols(Job& job, const Source& source, const KernelDeclaration* kernel);

/// Returns, for each axis, the item of `names` that appears to be its size. Empty if ambiguous.
std::vector<std::string> infer_size_arguments(int axes, const std::vector<std::string>& names);

/// The candidate grid sizes for a grid-stride loop. 0 is one thread per element.
constexpr const char* default_blocks_per_sm = "[0, 2, 4, 8, 16, 32]";

/// Fills in the settings that a bare .cu file omits. Throws InputError if one cannot be inferred.
void complete_from_declaration(Job& job, const KernelDeclaration* kernel);

}  // namespace cutune
