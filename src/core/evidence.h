// What a result records about the equivalence of its launches to the baseline.
#pragma once

#include <algorithm>

#include "core/result.h"

namespace cutune {

/// False for an imported result, and for one from a report that predates `equivalence`.
inline bool records_equivalence(const Result& result) {
  return result.size_rules ||
         (result.best && result.trials[*result.best].equivalence != Equivalence::none);
}

inline bool is_verified(const Trial& trial) {
  return trial.equivalence != Equivalence::none && trial.unverified_reason.empty();
}

inline bool is_best_or_tie(const Result& result, std::size_t index) {
  return index == result.best || std::ranges::count(result.ties, index) > 0;
}

}  // namespace cutune
