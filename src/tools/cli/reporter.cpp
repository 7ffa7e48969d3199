#include "tools/cli/reporter.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "report/capture_summary.h"
#include "report/json.h"
#include "report/table.h"
#include "support/files.h"
#include "tools/cli/output.h"
#include "tools/cli/terminal.h"

namespace cutune::cli {
namespace {

/// Any other failure would affect the next job too.
bool is_of_one_job(const Error& failure) {
  return failure.code() == ExitCode::bad_input || failure.code() == ExitCode::nothing_valid;
}

}  // namespace

Reporter::Reporter(const Options& options)
    : options_(options), file_format_(format_of_file(options.output, "json")) {
  if (options.shard && file_format_.name != "json")
    throw InputError("-o {}: `merge` needs a shard as JSON, so end its name in .json",
                     options.output);
  if (file_format_.can_fail) {
    throw InputError(
        "-o {}: the {} format cannot hold every run. Write -o report.json, then run: "
        "cutune report report.json -o {}",
        options.output, file_format_.name, quote_shell_argument(options.output));
  }
}

void Reporter::note(const Error& failure) {
  const bool interrupted = failure.code() == ExitCode::interrupted;
  // Only one failure sets the exit code, but all must be reported.
  if (failure_ && failure_->code() != ExitCode::interrupted)
    spdlog::error("{}", interrupted ? failure_->what() : failure.what());
  if (!failure_ || interrupted) failure_ = failure;
}

bool Reporter::add(std::size_t place, const std::function<Result()>& make_result) {
  try {
    Result made = make_result();
    const std::lock_guard lock(mutex_);
    const Result& result = results_[place] = std::move(made);
    if (!options_.json)
      print((results_.size() > 1 ? "\n" : "") +
            result_table(result, options_.all_rows, terminal_width()));
    for (const Warning& warning : result.warnings) spdlog::warn("{}", warning.message);
    // Most programs have some kernel that cannot be verified, which does not affect the others.
    if (!result.failure.empty() && result.captured) spdlog::warn("{}", result.failure);
    if (!result.failure.empty() && !result.captured)
      note(Error(ExitCode::nothing_valid, result.failure));
    if (result.interrupted) note(Interrupted("interrupted"));
    return !result.interrupted;
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    note(error);
    return is_of_one_job(error);
  }
}

void Reporter::add_not_replayed(const std::vector<CapturedKernelStats>& kernels) {
  not_replayed_.insert(not_replayed_.end(), kernels.begin(), kernels.end());
}

ExitCode Reporter::finish(const std::optional<Shard>& shard) {
  // A merge needs every shard, even one whose jobs all failed.
  if (results_.empty() && failure_ && !(shard && is_of_one_job(*failure_))) throw Error(*failure_);
  Report report{.not_replayed = not_replayed_, .shard = shard};
  for (auto& [place, result] : results_) report.results.push_back(std::move(result));
  const auto has_failure = [](const Result& result) { return !result.failure.empty(); };
  // Another shard may have a verified result.
  if (!failure_ && !shard && !results_.empty() && std::ranges::all_of(report.results, has_failure))
    note(Error(ExitCode::nothing_valid, "no captured kernel has a verified result"));
  if (failure_) report.error = failure_->what();
  const std::string printed = options_.json ? report_json(report) : savings_table(report);
  // A run that found nothing must not replace the report of one that did. A shard is needed anyway.
  const bool worth_keeping = shard || std::ranges::any_of(report.results, [](const Result& r) {
                               return r.timed ? r.best.has_value() : r.failure.empty();
                             });
  try {
    if (!options_.output.empty() && worth_keeping) {
      const bool is_as_printed = options_.json && file_format_.name == "json";
      os::write_atomically(
          options_.output,
          is_as_printed ? printed : file_format_.get_text(std::move(report), options_));
    }
  } catch (const SystemError& error) {
    if (failure_) spdlog::error("{}", failure_->what());
    failure_ = error;
  }
  print(printed);
  if (!failure_) return ExitCode::success;
  spdlog::error("{}", failure_->what());
  return failure_->code();
}

}  // namespace cutune::cli
