#include "core/result.h"

#include <algorithm>

namespace cutune {

bool has_command_error(const Report& report) {
  return !report.error.empty() &&
         std::ranges::count(report.results, report.error, &Result::failure) == 0;
}

std::string to_text(const Scope& values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "" : " ") + name + "=" + to_text(value);
  return text;
}

Estimate time_ratio(const Trial& slower, const Trial& faster) {
  if (&slower == &faster) return {1, 1, 1};
  return compute_ratio(slower.timing->microseconds, faster.timing->microseconds);
}

double longest_launch_us(const Trial& trial) {
  return trial.profile ? trial.profile->longest_launch_us : median_us(trial);
}

bool is_baseline_tied_with_best(const Result& result) {
  return result.best == 0 || std::ranges::count(result.ties, 0) > 0;
}

double saving_us(const Result& result) {
  if (!result.captured || !result.best || !result.baseline().timing ||
      is_baseline_tied_with_best(result))
    return 0;
  return result.captured->gpu_us *
         (1 - median_us(result.trials[*result.best]) / median_us(result.baseline()));
}

}  // namespace cutune
