// Decides how each parameter's value reaches the code.
#pragma once

#include "compiler/scan/conditions.h"

namespace cutune::compile {

/// Sets the substitution kinds and the source's own values in `contents`, and adds the edits that
/// the substitutions require. The parameters are `environment.varying`. Throws InputError, with the
/// file and the line, if the source would prevent a value from taking effect.
void resolve_substitutions(const std::deque<ScannedFile>& files, const SourceUsage& usage,
                           const MacroEnvironment& environment, Source::Contents& contents);

}  // namespace cutune::compile
