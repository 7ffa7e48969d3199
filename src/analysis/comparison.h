// Compares results of the same kernel and size from several GPUs or runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/result.h"

namespace cutune {

struct ReportFile {
  std::string path;
  Report report;
};

/// One GPU's results in one file. With one GPU to a file, inputs are numbered as the files are.
struct ComparedInput {
  std::size_t file = 0;
  std::string path;
  std::string gpu;
};

struct ComparedResult {
  std::size_t input = 0;
  const Result* result = nullptr;
  const Trial* best = nullptr;
  std::optional<Estimate> ratio;  ///< The time of `best` over the first non-null `best` in `sides`.
};

/// The slowdown of the best configuration of input `from` on input `to`.
struct CrossDeviceSlowdown {
  std::size_t from = 0;
  std::size_t to = 0;
  std::optional<Estimate> slowdown;
  std::string reason;  ///< Why `slowdown` is nullopt.
};

/// The configuration with the lowest worst-case slowdown.
struct MinimaxConfiguration {
  const Trial* trial = nullptr;
  double worst_slowdown = 0;
  /// The inputs that record `equivalence`, but none for this configuration.
  std::vector<std::size_t> unverified_inputs;
};

/// One kernel at one size.
struct Match {
  std::string kernel;
  Scope variables;
  std::vector<ComparedResult> sides;  ///< Ordered by input.
  std::vector<CrossDeviceSlowdown> transfers;
  std::optional<MinimaxConfiguration> compromise;  ///< Its `unverified_inputs` is empty.
  /// Set if a configuration that has `unverified_inputs` has a lower `worst_slowdown`.
  std::optional<MinimaxConfiguration> unverified_compromise;
};

/// Points into the compared ReportFiles.
struct ReportComparison {
  std::vector<ComparedInput> inputs;
  std::vector<Match> matches;
};

ReportComparison compare(const std::vector<ReportFile>& files);

/// The ratio of two times from different runs. The interval includes run-to-run variation, which
/// exceeds each time's own interval.
Estimate ratio_between_runs(const Trial& numerator, const Trial& denominator);

/// "saxpy n=4096".
std::string format_title(const Match& match);

}  // namespace cutune
