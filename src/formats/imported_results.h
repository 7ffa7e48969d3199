// Results that another tuner measured.
#pragma once

#include "core/result.h"
#include "formats/recorded_run.h"

namespace cutune {

/// The result's trials have parameters and at most a time, with no samples and a zero-width
/// interval. The fastest is the best, and the file's first record is at the baseline's index.
Result import_external_result(const RecordedRun& run);

/// An imported result has no baseline, launch shapes, cache mode or device limits.
bool is_imported(const Result& result);

}  // namespace cutune
