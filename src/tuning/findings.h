// Explains a launch's performance and suggests changes. docs/findings.md lists the rules.
#pragma once

#include <map>
#include <vector>

#include "core/result.h"

namespace cutune {

/// The fastest trials of a cold run, timed again with a warm cache.
struct WarmTimes {
  double data_bytes = 0;
  std::map<std::size_t, double> microseconds;  ///< Keyed by trial index.
};

std::vector<Finding> compute_findings(const Result& result, const WarmTimes& warm = {});

}  // namespace cutune
