#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/rates.h"
#include "report/columns.h"
#include "report/comparison.h"
#include "report/summary.h"
#include "report/table.h"

namespace cutune {
namespace {

/// Formats the best trial's fraction of peak bandwidth or peak arithmetic rate, whichever is
/// larger.
std::string fraction_of_peak(const ComparedResult& side) {
  const DeviceInfo& device = side.result->device;
  const double share =
      std::max(compute_bandwidth(*side.best, device).value_or(Rate()).fraction_of_peak,
               compute_arithmetic_rate(*side.best, device).value_or(Rate()).fraction_of_peak);
  return share > 0 ? fmt::format("{:.0f}%", 100 * share) : "-";
}

std::string best_rows(const Match& match) {
  std::vector<Row> rows{{"input", "time (µs)", "relative time", "of peak", "best"}};
  for (const ComparedResult& side : match.sides) {
    if (!side.best) {
      rows.push_back({std::to_string(side.input), "-", "-", "-", "none"});
      continue;
    }
    const auto [ratio, low, high] = *side.ratio;
    rows.push_back({std::to_string(side.input), time_text(*side.best->timing),
                    low < high ? fmt::format("{:.3f} ± {:.3f}", ratio, (high - low) / 2) : "1",
                    fraction_of_peak(side),
                    describe_launch(*side.best, shown_parameters(*side.result))});
  }
  return align_columns(rows, ">>>><");
}

std::string transfer_rows(const Match& match) {
  std::vector<Row> rows{{"winner of"}};
  auto transfer = match.transfers.begin();
  for (const ComparedResult& from : match.sides) {
    rows.front().push_back(fmt::format("on {}", from.input));
    Row& row = rows.emplace_back(Row{std::to_string(from.input)});
    for (const ComparedResult& to : match.sides) {
      if (&from == &to) {
        row.emplace_back("-");
        continue;
      }
      row.push_back(transfer->slowdown ? fmt::format("{:.2f}x", transfer->slowdown->value)
                                       : transfer->reason);
      ++transfer;
    }
  }
  return align_columns(rows, std::string(rows.size(), '>'));
}

std::string describe_compromise(const MinimaxConfiguration& compromise, const Match& match) {
  return fmt::format(
      "{}, at most {:.2f} times the best's time",
      describe_launch(*compromise.trial, shown_parameters(*match.sides.front().result)),
      compromise.worst_slowdown);
}

std::string about_compromise(const Match& match) {
  std::string text = match.compromise ? fmt::format("Best worst case: {}.\n",
                                                    describe_compromise(*match.compromise, match))
                                      : "No configuration is known to work on all of them.\n";
  if (const auto& unverified = match.unverified_compromise) {
    text += fmt::format(
        "Not verified on input {}: {}.\nTo verify it, tune with it as the only alternative to the "
        "baseline.\n",
        fmt::join(unverified->unverified_inputs, ", "), describe_compromise(*unverified, match));
  }
  return text;
}

std::string gate_lines(const RegressionReport& gate) {
  std::string text = fmt::format("\nGate: {}\n", get_name(gate.verdict));
  for (const RegressionCheck& check : gate.checks) {
    text += fmt::format("  {}: {}{}\n", get_name(check.verdict),
                        check.match ? format_title(*check.match) + ": " : "", check.message);
  }
  return text;
}

}  // namespace

std::string comparison_table(const ReportComparison& comparison,
                             const std::optional<RegressionReport>& gate) {
  std::vector<Row> inputs{{"input", "file", "GPU"}};
  for (const ComparedInput& input : comparison.inputs)
    inputs.push_back({std::to_string(inputs.size() - 1), input.path, input.gpu});
  std::string text = align_columns(inputs, "><<");
  for (const Match& match : comparison.matches) {
    text += fmt::format("\n{}\n\n{}\n", format_title(match), best_rows(match));
    text += match.sides.size() > 1 ? transfer_rows(match) + "\n" + about_compromise(match)
                                   : "No other input has this kernel and size.\n";
  }
  return gate ? text + gate_lines(*gate) : text;
}

}  // namespace cutune
