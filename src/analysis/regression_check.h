// Decides whether a new run is worse than a base run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/comparison.h"

namespace cutune {

/// From best to worst. The last three are regressions; the others, except `pass`, are undecided.
enum class Verdict {
  pass,
  inconclusive,
  interrupted,
  missing,
  environment_changed,
  slower,
  launch_broken,
  run_failed
};

std::string_view get_name(Verdict verdict);

constexpr bool is_regression(Verdict verdict) { return verdict >= Verdict::slower; }

struct RegressionCheck {
  Verdict verdict = Verdict::pass;
  std::string message;
  std::optional<Estimate> ratio;  ///< The new best's time over the base's, if they were compared.
  const Match* match = nullptr;   ///< Null if the check is about a file as a whole.
};

struct RegressionReport {
  double max_slowdown = 0;          ///< 0.05 for 5%.
  Verdict verdict = Verdict::pass;  ///< The worst verdict in `checks`.
  std::vector<RegressionCheck> checks;
};

/// `comparison` must be computed from `files`, which are the base and the new run.
RegressionReport check_regressions(const std::vector<ReportFile>& files,
                                   const ReportComparison& comparison, double max_slowdown);

}  // namespace cutune
