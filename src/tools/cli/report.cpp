#include <spdlog/spdlog.h>

#include <algorithm>
#include <iterator>

#include "formats/report_file.h"
#include "report/listings.h"
#include "support/files.h"
#include "tools/cli/formats.h"
#include "tools/cli/output.h"

namespace cutune::cli {
namespace {

const Format& chosen_format(const Options& options) {
  const Format& format = options.format.empty()
                             ? format_of_file(options.output, options.json ? "json" : "table")
                             : format_named(options.format);
  if (options.json && options.output.empty() && format.name != "json" && format.name != "t4")
    throw InputError("--json keeps stdout for JSON, so --format {} needs -o FILE.", format.name);
  return format;
}

Report read_inputs(const Options& options) {
  Report all;
  for (const std::string& path : options.inputs) {
    Report report = read_report(path);
    if (report.results.empty())
      throw InputError("{} has no results{}", path,
                       report.error.empty() ? "" : ": " + report.error);
    if (!report.error.empty()) {
      spdlog::warn("{} is of a run that failed: {}", path, report.error);
      all.error = report.error;
    }
    if (options.inputs.size() == 1 && !options.only_result) all.shard = report.shard;
    std::ranges::move(report.not_replayed, std::back_inserter(all.not_replayed));
    std::ranges::move(report.results, std::back_inserter(all.results));
  }
  if (const auto& only = options.only_result) {
    if (*only >= all.results.size())
      throw InputError("--result is from 0 to {}, not {}", all.results.size() - 1, *only);
    std::swap(all.results.front(), all.results[*only]);
    all.results.resize(1);
  }
  return all;
}

}  // namespace

ExitCode run_report(const Options& options) {
  const Format& format = chosen_format(options);
  for (const std::string& input : options.inputs) check_output_file(options, {.file = input});
  const std::string text = format.get_text(read_inputs(options), options);
  if (options.output.empty()) {
    print(text);
  } else {
    os::write_atomically(options.output, text);
    if (options.json) print(written_file_json(options.output));
  }
  return ExitCode::success;
}

}  // namespace cutune::cli
