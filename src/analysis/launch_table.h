// Chooses the launches that a program should ship with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/size_domain.h"
#include "core/result.h"

namespace cutune::analysis {

/// The launches of one kernel. Points into the report.
struct LaunchTable {
  struct Size {
    const Result* result = nullptr;
    const Trial* trial = nullptr;      ///< Null if no trial was valid.
    std::size_t launch = 0;            ///< The trial's index in `launches`.
    bool is_tuned = false;             ///< False if `trial` is the baseline, as none was verified.
    std::optional<SizeDomain> domain;  ///< The other sizes that `trial` may serve.
  };

  /// The baseline of `result`, for a GPU or size that no tuned launch serves.
  struct Fallback {
    const Result* result = nullptr;
    std::optional<SizeDomain> domain;  ///< nullopt if valid only at the size of `result`.
  };

  std::string kernel;
  std::vector<const Trial*> launches;  ///< With distinct parameters.
  std::vector<Size> sizes;             ///< One for each GPU and size that was measured.
  std::vector<Fallback> fallbacks;
};

/// For each GPU, the fewest verified launches that stay within 2% of each size's best. A kernel
/// with no valid launch gets no table. Throws InputError for results that cannot share a table.
std::vector<LaunchTable> launch_tables(const Report& report);

}  // namespace cutune::analysis
