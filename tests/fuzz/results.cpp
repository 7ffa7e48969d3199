// Reports, T4 files and Kernel Tuner caches.
#include "formats/recorded_run.h"
#include "formats/report_file.h"
#include "fuzz.h"

namespace cutune::test {
namespace {

void check_report(const std::filesystem::path& file) {
  for (const Result& result : read_report(file).results) {
    require(!result.trials.empty(), "a result has a baseline");
    require(!result.best || median_us(result.trials.at(*result.best)) > 0, "the best has a time");
    for (const Trial& trial : result.trials)
      require(trial.same_as.value_or(0) < result.trials.size(), "a twin is among the trials");
  }
}

void check_recorded(const std::filesystem::path& file) {
  for (const RecordedRun& run : read_recorded(file)) {
    for (const auto& [point, time] : run.configurations) {
      require(values_at(run.parameters, point).size() == point.size(), "each value has its name");
      require(!time || (*time > 0 && std::isfinite(*time)), "a time is positive and finite");
    }
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const std::filesystem::path file = file_with(input);
  try {
    check_report(file);
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
    // A replay needs less of a file than a report does.
  }
  check_recorded(file);
}

}  // namespace cutune::test
