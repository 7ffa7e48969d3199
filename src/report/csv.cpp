#include "report/csv.h"

#include <array>
#include <cmath>
#include <set>

#include "core/rates.h"
#include "formats/imported_results.h"
#include "report/json_writer.h"
#include "report/ranking.h"

namespace cutune {
namespace {

/// Appends cells to a string, each followed by a comma until the row ends.
class Sheet {
 public:
  void skip(std::size_t cells = 1) { text_.append(cells, ','); }

  void add(std::integral auto whole) { text_.append(std::to_string(whole)).push_back(','); }

  void add(double number) {
    if (std::isfinite(number)) text_ += to_text(Value{rounded(number)});
    skip();
  }

  void add(std::string_view text) {
    const std::size_t first = text.find_first_not_of(" \n");
    const bool is_formula =
        first != text.npos && std::string_view("=+-@\t\r").find(text[first]) != text.npos;
    const bool quoted = is_formula || text.find_first_of("\",;\t\r\n") != text.npos;
    if (quoted) text_ += is_formula ? "\"'" : "\"";
    for (const char c : text) text_.append(c == '"' ? 2 : 1, c);
    text_ += quoted ? "\"," : ",";
  }

  /// Adds an empty cell for each of `names` that `values` lacks.
  void add(const Scope& values, const std::set<std::string>& names) {
    for (const std::string& name : names) {
      const auto found = values.find(name);
      if (found == values.end()) {
        skip();
      } else if (to_real(found->second)) {
        text_.append(to_text(found->second)).push_back(',');
      } else {
        add(to_text(found->second));
      }
    }
  }

  void end_row() { text_.back() = '\n'; }
  std::string finish() && { return std::move(text_); }

 private:
  std::string text_;
};

constexpr std::array outcome_headings{
    "block_x",      "block_y",     "block_z",   "grid_x",      "grid_y",    "grid_z",
    "shared_bytes", "status",      "median_us", "low_us",      "high_us",   "samples",
    "gb_per_s",     "gflop_per_s", "registers", "occupancy",   "best",      "tie",
    "baseline",     "size_limit",  "reason",    "equivalence", "unverified"};

void add_shape(Sheet& sheet, const LaunchShape& shape) {
  for (const std::int64_t axis : shape.block) sheet.add(axis);
  for (const std::int64_t axis : shape.grid) sheet.add(axis);
  sheet.add(shape.shared_bytes);
}

void add_measurements(Sheet& sheet, const Trial& trial, const DeviceInfo& device) {
  trial.timing ? sheet.add(median_us(trial)) : sheet.skip();
  if (trial.timing && trial.timing->samples > 0) {
    sheet.add(trial.timing->microseconds.low);
    sheet.add(trial.timing->microseconds.high);
    sheet.add(trial.timing->samples);
  } else {
    sheet.skip(3);
  }
  for (const auto& rate :
       {compute_bandwidth(trial, device), compute_arithmetic_rate(trial, device)})
    rate ? sheet.add(rate->billions_per_second) : sheet.skip();
  trial.resources ? sheet.add(trial.resources->registers) : sheet.skip();
  trial.occupancy ? sheet.add(compute_occupancy_fraction(
                        trial.shape, trial.occupancy->blocks_per_sm, device.limits))
                  : sheet.skip();
}

}  // namespace

std::string report_csv(const Report& report) {
  std::set<std::string> variables;
  std::set<std::string> parameters;
  for (const Result& result : report.results) {
    for (const auto& variable : result.variables) variables.insert(variable.first);
    parameters.insert(result.parameter_names.begin(), result.parameter_names.end());
  }
  Sheet sheet;
  sheet.add("kernel");
  sheet.add("gpu");
  // The prefixes prevent collisions between a user's names and the built-in headings.
  for (const std::string& name : variables) sheet.add("variables." + name);
  for (const std::string& name : parameters) sheet.add("parameters." + name);
  for (const char* heading : outcome_headings) sheet.add(heading);
  sheet.end_row();
  for (const Result& result : report.results) {
    const std::set ties(result.ties.begin(), result.ties.end());
    for (const std::size_t index : rank_trials(result)) {
      const Trial& trial = result.trials[index];
      sheet.add(result.kernel);
      sheet.add(result.device.name);
      sheet.add(result.variables, variables);
      sheet.add(trial.parameters, parameters);
      is_imported(result) ? sheet.skip(7) : add_shape(sheet, trial.shape);
      sheet.add(get_name(trial.status));
      add_measurements(sheet, trial, result.device);
      sheet.add(index == result.best);
      sheet.add(ties.contains(index));
      sheet.add(index == 0 && !is_imported(result));
      sheet.add(trial.size_limit);
      sheet.add(trial.reason);
      sheet.add(trial.equivalence == Equivalence::none ? "" : get_name(trial.equivalence));
      sheet.add(trial.unverified_reason);
      sheet.end_row();
    }
  }
  return std::move(sheet).finish();
}

}  // namespace cutune
