// Loads the recorded results that flags name.
#pragma once

#include "analysis/replay.h"
#include "tools/cli/commands.h"

namespace cutune::cli {

/// Throws InputError if the file has results for several problems.
RecordedRun read_one_result(const std::string& file);

/// Empty without --warm-start. Uses the last result of a sweep.
WarmStart load_warm_start(const Options& options);

}  // namespace cutune::cli
