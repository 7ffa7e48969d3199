// Builds a RecordedRun one record at a time.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/recorded_run.h"

namespace cutune {

using ValuesInOrder = std::vector<std::pair<std::string, Value>>;

/// Returns nullopt (a failure) unless `time` is positive and finite.
std::optional<double> validate_time(std::optional<double> time);

class RunBuilder {
 public:
  /// The first record names the parameters, and each later one must name the same, in any order.
  void add(const ValuesInOrder& values, std::optional<double> microseconds);

  /// Only the run's parameters and configurations are filled in.
  RecordedRun finish() &&;

 private:
  struct Column {
    std::string name;
    std::map<Value, std::uint32_t, ValueOrder> arrival;  ///< Indices in order of first occurrence.
  };

  std::vector<Column> columns_;
  std::vector<RecordedConfiguration> records_;
};

}  // namespace cutune
