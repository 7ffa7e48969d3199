#include "tools/cli/formats.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include "analysis/kernel_names.h"
#include "job/input/value_parsers.h"
#include "report/capture_summary.h"
#include "report/csv.h"
#include "report/header.h"
#include "report/html.h"
#include "report/json.h"
#include "report/markdown.h"
#include "report/t4.h"
#include "report/table.h"
#include "support/suggestion.h"
#include "tools/cli/terminal.h"

namespace cutune::cli {
namespace {

std::string format_tables(const Report& report, const Options& options) {
  const std::size_t width = options.output.empty() ? terminal_width() : any_width;
  std::string text;
  for (const Result& result : report.results) {
    text += (text.empty() ? "" : "\n") + result_table(result, options.all_rows, width);
    for (const Warning& warning : result.warnings)
      text += wrap_text("Warning: ", warning.message, width);
    if (!result.failure.empty()) text += wrap_text("Failed: ", result.failure, width);
  }
  if (has_command_error(report)) text += "\n" + wrap_text("The run failed: ", report.error, width);
  return text + savings_table(report);
}

std::string format_markdown(const Report& report, const Options& options) {
  return report_markdown(report, options.all_rows);
}

/// For a format that always has every trial, or none.
template <std::string (*Write)(const Report&)>
std::string format_report(const Report& report, const Options& /*options*/) {
  return Write(report);
}

/// T4 comes before JSON, whose extension it shares.
const std::vector<Format> formats{
    {"table", {".txt"}, format_tables},
    {"markdown", {".md", ".markdown"}, format_markdown},
    {"t4", {".t4", ".t4.json"}, format_report<report_t4>, false, true},
    {"json", {".json"}, format_report<report_json>},
    {"csv", {".csv"}, format_report<report_csv>, true},
    {"html", {".html", ".htm"}, format_report<report_html>, true},
    {"header", {".h", ".hpp", ".cuh"}, format_report<report_header>, true, true},
};

}  // namespace

std::string Format::get_text(Report report, const Options& options) const {
  if (omits_entries) disambiguate_kernel_names({&report});
  return write(report, options);
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  std::ranges::transform(formats, std::back_inserter(names), &Format::name);
  return names;
}

const Format& format_named(const std::string& name) {
  const auto format = std::ranges::find(formats, name, &Format::name);
  if (format != formats.end()) return *format;
  const std::vector<std::string> names = format_names();
  throw InputError("--format is one of {}, not '{}'.{}", fmt::join(names, ", "), name,
                   format_suggestion(name, names));
}

const Format& format_of_file(const std::string& file, std::string_view otherwise) {
  for (const Format& format : formats) {
    for (const std::string_view extension : format.extensions) {
      if (lower_case(file).ends_with(extension)) return format;
    }
  }
  return format_named(std::string(otherwise));
}

}  // namespace cutune::cli
