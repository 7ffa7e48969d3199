// Sentences on how a result's best was verified, and for which launches.
#pragma once

#include <string>

#include "core/result.h"

namespace cutune {

/// Empty if the best is the baseline, or has no `equivalence`. `result` must have a best.
std::string describe_equivalence(const Result& result);

/// "12 of 20 launches: grid 64, n=4096; grid 32, n=2048". Empty if there is no `holds_for`.
std::string describe_covered_launches(const Result& result);

/// The message of the warning `nothing_to_tune`. Empty if there is none.
std::string get_nothing_to_tune_message(const Result& result);

}  // namespace cutune
