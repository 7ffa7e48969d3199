// Expands the macro invocations that declare a parameter's constant, so that its initializer is
// ordinary code that an edit can replace.
#pragma once

#include "compiler/scan/conditions.h"
#include "compiler/scan/includes.h"

namespace cutune::compile {

/// Returns the text of every file, with line numbers preserved; empty if there is nothing to
/// expand. The parameters are `environment.varying`. Throws InputError if it is not known which
/// definition of such a macro applies.
FileTexts expand_declaring_macros(const std::deque<ScannedFile>& files,
                                  const MacroEnvironment& environment);

}  // namespace cutune::compile
