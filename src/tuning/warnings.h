// Warnings about the reliability of a result.
#pragma once

#include "core/result.h"

namespace cutune {

void add_device_warnings(Result& result, double preempted_fraction);

/// Warns about parameters that the source names but that do not affect the compiled code.
void add_unused_parameter_warnings(Result& result);

/// `has_source` is false for a captured kernel that has only its machine code.
void add_trial_warnings(Result& result, bool has_source);

}  // namespace cutune
