#include "formats/report_file.h"
#include "tools/cli/output.h"
#include "tools/cli/reporter.h"
#include "tuning/shards.h"

namespace cutune::cli {

ExitCode run_merge(const Options& options) {
  std::vector<std::pair<std::string, Report>> parts;
  for (const std::string& file : options.inputs) {
    check_output_file(options, {.file = file});
    parts.emplace_back(file, read_report(file));
  }
  Report merged = merge(std::move(parts));
  Reporter reporter(options);
  reporter.add_not_replayed(merged.not_replayed);
  // A job that failed before it had any result appears only in its shard's error.
  if (!merged.error.empty()) reporter.note(NothingValidError("{}", merged.error));
  for (std::size_t i = 0; i < merged.results.size(); ++i)
    reporter.add(i, [&] { return std::move(merged.results[i]); });
  return reporter.finish();
}

}  // namespace cutune::cli
