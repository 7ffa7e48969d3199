#include "formats/imported_results.h"

namespace cutune {
namespace {

constexpr const char* foreign_strategy = "recorded";

}  // namespace

Result import_external_result(const RecordedRun& run) {
  Result result{.kernel = run.kernel,
                .variables = run.variables,
                .device = {.name = run.device},
                .timed = true,
                .strategy = foreign_strategy};
  for (const Parameter& parameter : run.parameters)
    result.parameter_names.push_back(parameter.name);
  const std::optional<double> optimum = run.optimum();
  result.trials.reserve(run.configurations.size());
  for (const auto& [point, time] : run.configurations) {
    if (time && time == optimum && !result.best) result.best = result.trials.size();
    Trial& trial = result.trials.emplace_back();
    trial.parameters = values_at(run.parameters, point);
    trial.status = time ? Status::ok : Status::launch_error;
    if (time) {
      trial.timing = Timing{.microseconds = {*time, *time, *time}};
    } else {
      trial.reason = "recorded as failed";
    }
  }
  if (!result.best) {
    result.failure = "no configuration has a time";
    result.failure_kind = FailureKind::no_valid_trial;
  }
  return result;
}

bool is_imported(const Result& result) { return result.strategy == foreign_strategy; }

}  // namespace cutune
