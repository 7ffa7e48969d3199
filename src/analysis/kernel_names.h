// A job is named after its file, and one file may hold several kernels.
#pragma once

#include <vector>

#include "core/result.h"

namespace cutune {

/// If one report has several entries under a kernel's name, renames results of that name to
/// KERNEL.ENTRY in all `reports`, so that they are not mistaken for sizes or runs of one kernel.
void disambiguate_kernel_names(const std::vector<Report*>& reports);

}  // namespace cutune
