// What `cutune compare` prints. docs/comparing.md describes it.
#pragma once

#include <optional>
#include <string>

#include "analysis/regression_check.h"

namespace cutune {

std::string comparison_table(const ReportComparison& comparison,
                             const std::optional<RegressionReport>& gate);
std::string comparison_json(const ReportComparison& comparison,
                            const std::optional<RegressionReport>& gate);

}  // namespace cutune
