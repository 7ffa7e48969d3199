#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "analysis/kernel_names.h"
#include "formats/report_file.h"
#include "report/comparison.h"
#include "tools/cli/output.h"

namespace cutune::cli {
namespace {

/// The % sign is required: a bare 0.05 could be a fraction or a percentage.
double parse_percentage(const std::string& percentage) {
  char* rest = nullptr;
  const double percent = std::strtod(percentage.c_str(), &rest);
  if (rest == percentage.c_str() || std::string_view(rest) != "%" || percent < 0 ||
      !std::isfinite(percent))
    throw InputError("--max-slowdown takes a percentage such as 5%, not '{}'", percentage);
  return percent / 100;
}

std::vector<ReportFile> read_files(const std::vector<std::string>& paths) {
  constexpr std::size_t max_batch_size = 8;
  std::vector<std::future<Report>> reading;
  std::vector<ReportFile> files;
  for (const std::string& path : paths) {
    while (reading.size() < std::min(paths.size(), files.size() + max_batch_size))
      reading.push_back(std::async(std::launch::async, read_report, paths[reading.size()]));
    files.push_back({path, reading[files.size()].get()});
  }
  std::vector<Report*> reports;
  reports.reserve(files.size());
  for (ReportFile& file : files) reports.push_back(&file.report);
  disambiguate_kernel_names(reports);
  return files;
}

ExitCode conclude(const RegressionReport& gate) {
  if (gate.verdict == Verdict::pass) return ExitCode::success;
  const bool regressed = is_regression(gate.verdict);
  const RegressionCheck& worst =
      *std::ranges::find(gate.checks, gate.verdict, &RegressionCheck::verdict);
  spdlog::error("{} {}{}", regressed ? "The gate found a regression." : "The gate cannot decide.",
                worst.match ? format_title(*worst.match) + ": " : "", worst.message);
  return regressed ? ExitCode::regression : ExitCode::undecided;
}

}  // namespace

ExitCode run_compare(const Options& options) {
  std::optional<double> limit;
  if (options.max_slowdown) limit = parse_percentage(*options.max_slowdown);
  if (limit && options.inputs.size() != 2) {
    throw InputError("--max-slowdown takes two files, the base and the new run, not {}",
                     options.inputs.size());
  }
  const std::vector<ReportFile> files = read_files(options.inputs);
  const ReportComparison comparison = compare(files);
  if (comparison.inputs.size() < 2)
    throw InputError("Give two or more files, or one with results of several GPUs.");
  std::optional<RegressionReport> gate;
  if (limit) gate = check_regressions(files, comparison, *limit);
  print(options.json ? comparison_json(comparison, gate) : comparison_table(comparison, gate));
  return gate ? conclude(*gate) : ExitCode::success;
}

}  // namespace cutune::cli
