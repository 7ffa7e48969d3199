// The value that a parameter has in the source as it is written.
#pragma once

#include "compiler/scan/selection.h"
#include "compiler/scan/value_evaluator.h"

namespace cutune::compile {

/// `is_switch` means that the source only tests whether the name is defined.
SourceValue find_own_value(const Occurrences& occurrences, const Selection& selection,
                           bool is_switch, const ScannedProgram& program,
                           ValueEvaluator& evaluator);

}  // namespace cutune::compile
