#pragma once

#include "compiler/scan/conditions.h"

namespace cutune::compile {

/// Returns the macros that the job's flags define, and whether all flags are known.
MacroEnvironment make_macro_environment(const SourceUsage& usage);

}  // namespace cutune::compile
