// Takes the baseline's values from the source, so that speed-ups are stated against existing code.
#pragma once

#include <span>

#include "compiler/scan/source.h"
#include "job/job.h"

namespace cutune {

/// For jobs that share a source and differ only in their variables or their entries.
SourceUsage get_source_usage(std::span<const Job> jobs);

/// Sets each parameter that the job's baseline omits to the source's own value, and records that,
/// or why it was not possible, in the assumptions.
void complete_baseline(Job& job, const Source& source);

}  // namespace cutune
