// Finds what each parameter affects by trying its values, whatever the mechanism.
#pragma once

#include <functional>
#include <vector>

#include "tuning/backends/compiling.h"

namespace cutune {

struct ParameterEffects {
  const Instance& instance;
  const Toolchain& toolchain;
  const Scope& baseline;  ///< The values of the other parameters, while one is varied.

  /// As `Planner::compiles_each`.
  bool do_most_need_compilation() const;

  /// Returns a warning for each parameter that changes neither the code nor the launch.
  std::vector<Warning> unused(const LaunchFactory& make_launch) const;
};

}  // namespace cutune
