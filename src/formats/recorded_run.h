// Times that were measured earlier, by cutune or by another tuner.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/results_file.h"
#include "space/solver/space.h"

namespace cutune {

constexpr int report_format_version = 1;

/// Throws InputError unless `version` is a supported report format version.
void check_report_version(const Value& version);

struct RecordedConfiguration {
  Point point;                         ///< Indices into `RecordedRun::parameters`; see `values_at`.
  std::optional<double> microseconds;  ///< nullopt for a failure.
};

struct RecordedRun {
  std::string kernel;  ///< Empty if the file omits it; likewise `device`.
  std::string device;
  Scope variables;                    ///< Of the problem. Only cutune's reports have them.
  std::vector<Parameter> parameters;  ///< With the values that occur, in ascending order.
  /// Distinct, in file order. Among duplicate records, the first with a time is used.
  std::vector<RecordedConfiguration> configurations;

  /// The minimum time, or nullopt if every configuration failed.
  std::optional<double> optimum() const;
};

/// Reads a cutune report, a T4 file or a Kernel Tuner cache, plain or gzipped. Returns one run per
/// result of a report, and one run for the other formats. Throws InputError, also for a file with
/// no configuration.
std::vector<RecordedRun> read_recorded(const std::filesystem::path& path);
std::vector<RecordedRun> read_recorded(ResultsFile& file);

}  // namespace cutune
