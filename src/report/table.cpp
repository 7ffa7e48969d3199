#include "report/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "analysis/verdict.h"
#include "core/encoding.h"
#include "core/legality.h"
#include "core/rates.h"
#include "formats/imported_results.h"
#include "report/columns.h"
#include "report/ranking.h"
#include "report/summary.h"

namespace cutune {
namespace {

constexpr std::size_t leading_rows = 12;
constexpr std::size_t leading_rows_untimed = 40;
constexpr std::size_t examples_of_each_failure = 3;

/// The bar's length is proportional to the trial's speed.
std::string speed_bar(double share) {
  constexpr int width = 16;
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const long length = std::lround(8 * width * std::min(share, 1.0));
  std::string bar;
  for (long i = 0; i < length / 8; ++i) bar += "█";
  return bar + eighths.at(length % 8);
}

std::string format_roles(const Result& result, std::size_t index) {
  Row roles;
  if (index == result.best) roles.emplace_back("best");
  if (std::ranges::count(result.ties, index) > 0) roles.emplace_back("tie");
  if (index == 0 && !is_imported(result)) roles.emplace_back("baseline");
  if (index == result.occupancy_choice) roles.emplace_back("occupancy API");
  if (!result.trials[index].size_limit.empty()) roles.emplace_back("not at every size");
  if (!result.trials[index].unverified_reason.empty()) roles.emplace_back("unverified");
  return fmt::format("{}", fmt::join(roles, ", "));
}

/// A column is omitted if all of its cells are empty.
struct Column {
  std::string heading;
  std::function<std::string(const Trial&)> cell;
};

void add_native_columns(const Result& result, std::vector<Column>& columns) {
  const auto of_run = [](auto text) {
    return [text](const Trial& t) { return t.profile ? text(*t.profile) : ""; };
  };
  const auto any_run = [&](auto holds) {
    return std::ranges::any_of(result.trials,
                               [&](const Trial& t) { return t.profile && holds(*t.profile); });
  };
  columns.push_back({"host (µs)", of_run([](const RunProfile& run) {
                       return fmt::format("{:.1f}", run.enqueue_us);
                     })});
  if (any_run([](const RunProfile& run) { return run.kernels > 1; })) {
    columns.push_back(
        {"kernels", of_run([](const RunProfile& run) { return std::to_string(run.kernels); })});
    columns.push_back({"longest (µs)", of_run([](const RunProfile& run) {
                         return fmt::format("{:.0f}", run.longest_launch_us);
                       })});
  }
  if (any_run([](const RunProfile& run) { return run.streams > 1; })) {
    columns.push_back({"at once", of_run([](const RunProfile& run) {
                         return std::to_string(run.max_concurrent_count);
                       })});
  }
}

std::vector<Column> list_columns(const Result& result) {
  const DeviceInfo& device = result.device;
  const bool native = result.baseline().profile.has_value();
  std::vector<Column> columns{
      {"block", [](const Trial& t) { return t.resources ? block_text(t) : ""; }}};
  for (const std::string& name : shown_parameters(result)) {
    columns.push_back({name, [name](const Trial& t) { return to_text(t.parameters.at(name)); }});
  }
  columns.push_back(
      {"grid", [](const Trial& t) { return t.resources ? to_text(t.shape.grid) : ""; }});
  columns.push_back(
      {"time (µs)", [](const Trial& t) { return t.timing ? time_text(*t.timing) : ""; }});
  const bool by_bytes = result.baseline().bytes > 0;
  columns.push_back({by_bytes ? "GB/s" : "GFLOP/s", [&, by_bytes](const Trial& t) {
                       const auto rate = by_bytes ? compute_bandwidth(t, device)
                                                  : compute_arithmetic_rate(t, device);
                       return rate ? fmt::format("{:.0f}", rate->billions_per_second) : "";
                     }});
  add_native_columns(result, columns);
  if (!native)
    columns.push_back({"regs", [](const Trial& t) {
                         return t.resources ? std::to_string(t.resources->registers) : "";
                       }});
  columns.push_back({"spilled", [](const Trial& t) {
                       return t.resources && t.resources->spill_store_bytes > 0
                                  ? std::to_string(t.resources->spill_store_bytes)
                                  : "";
                     }});
  columns.push_back(
      {"occupancy", [&](const Trial& t) {
         return t.occupancy ? fmt::format("{:.0f}%", 100 * compute_occupancy_fraction(
                                                               t.shape, t.occupancy->blocks_per_sm,
                                                               device.limits))
                            : "";
       }});
  if (!result.timed) {
    columns.push_back({"shared", [](const Trial& t) {
                         return t.resources ? std::to_string(t.resources->static_shared_bytes +
                                                             t.shape.shared_bytes)
                                            : "";
                       }});
  }
  if ((native || !result.timed) && device.limits.sm_count > 0) {
    columns.push_back({"waves", [&](const Trial& t) {
                         return t.occupancy ? fmt::format("{:.2f}",
                                                          compute_waves(get_block_counts(t),
                                                                        t.occupancy->blocks_per_sm,
                                                                        device.limits))
                                            : "";
                       }});
  }
  return columns;
}

/// Selects the fastest trials, the baseline, the occupancy API's choice and the slowest; nullopt
/// marks a gap.
std::vector<std::optional<std::size_t>> rows_to_show(const Result& result,
                                                     const std::vector<std::size_t>& fine,
                                                     bool all_rows) {
  const std::size_t leading = all_rows       ? fine.size()
                              : result.timed ? leading_rows
                                             : leading_rows_untimed;
  std::vector<std::optional<std::size_t>> shown;
  for (std::size_t place = 0; place < fine.size(); ++place) {
    const std::size_t index = fine[place];
    if (place < leading || (index == 0 && !is_imported(result)) ||
        index == result.occupancy_choice || place + 1 == fine.size()) {
      shown.emplace_back(index);
    } else if (shown.back()) {
      shown.emplace_back();
    }
  }
  return shown;
}

/// Returns the line of the compiler output `reason` that states the error.
std::string_view summarize_reason(std::string_view reason) {
  const std::size_t error = reason.find("error");
  if (error != reason.npos) reason.remove_prefix(reason.rfind('\n', error) + 1);
  return reason.substr(0, reason.find('\n'));
}

/// `label` names what `trials` have in common, and `reason` is the member that explains each.
std::string format_reason_rows(const Result& result, const std::vector<const Trial*>& trials,
                               std::string_view label, std::string Trial::* reason, bool all_rows) {
  if (trials.empty()) return "";
  const Row parameters = shown_parameters(result);
  std::string text = fmt::format("{} {}:\n", trials.size(), label);
  const std::size_t shown =
      all_rows ? trials.size() : std::min(trials.size(), examples_of_each_failure);
  for (std::size_t i = 0; i < shown; ++i) {
    text += fmt::format("  {}: {}\n", describe_launch(*trials[i], parameters),
                        summarize_reason(trials[i]->*reason));
  }
  if (shown < trials.size())
    text += fmt::format("  and {} more, which --all lists\n", trials.size() - shown);
  return text;
}

}  // namespace

std::string time_text(const Timing& timing) {
  const Estimate& time = timing.microseconds;
  const int decimals = std::clamp(3 - static_cast<int>(std::log10(time.value)), 0, 3);
  std::string median = fmt::format("{:.{}f}", time.value, decimals);
  if (timing.samples == 0) return median;
  return fmt::format("{} ± {:.{}f}", median, (time.high - time.low) / 2, decimals);
}

std::string format_title(const Result& result) {
  Row title{result.kernel, result.entry.starts_with(result.kernel) ? "" : result.entry,
            to_text(result.variables), result.device.name};
  if (result.timed && !is_imported(result))
    title.push_back(fmt::format("{} cache", get_name(result.cache)));
  std::erase(title, "");
  return fmt::format("{}", fmt::join(title, "  "));
}

Cells ranked_cells(const Result& result, bool all_rows) {
  std::vector<std::size_t> fine = rank_trials(result);
  std::erase_if(fine, [&](std::size_t index) { return has_failed(result.trials[index]); });
  if (fine.empty()) return {};
  const auto shown = rows_to_show(result, fine, all_rows);
  std::vector<Column> columns = list_columns(result);
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::all_of(
        shown, [&](auto index) { return !index || column.cell(result.trials[*index]).empty(); });
  });
  const std::string alignment = std::string(columns.size(), '>') + "<<";
  if (result.timed) {
    columns.push_back({"", [&](const Trial& t) {
                         const auto index = static_cast<std::size_t>(&t - result.trials.data());
                         return result.best && t.timing &&
                                        !analysis::is_trial_ineligible(result, index)
                                    ? speed_bar(time_ratio(result.trials[*result.best], t).value)
                                    : "";
                       }});
  } else {
    columns.push_back({"limited by", [](const Trial& t) {
                         return t.occupancy
                                    ? fmt::format("{}", fmt::join(t.occupancy->limited_by, ", "))
                                    : "";
                       }});
  }
  std::vector<Row> rows(1);
  for (const Column& column : columns) rows.front().push_back(column.heading);
  for (const std::optional<std::size_t> index : shown) {
    Row& row = rows.emplace_back();
    if (!index) {
      row.emplace_back("...");
      continue;
    }
    for (const Column& column : columns) row.push_back(column.cell(result.trials[*index]));
    row.push_back(format_roles(result, *index));
  }
  return {std::move(rows), alignment};
}

std::string failure_rows(const Result& result, bool all_rows) {
  std::vector<const Trial*> unverified;
  std::map<Status, std::vector<const Trial*>> by_status;
  for (const std::size_t index : rank_trials(result)) {
    const Trial& trial = result.trials[index];
    if (has_failed(trial)) {
      by_status[trial.status].push_back(&trial);
    } else if (!trial.unverified_reason.empty()) {
      unverified.push_back(&trial);
    }
  }
  std::string text =
      format_reason_rows(result, unverified, "unverified", &Trial::unverified_reason, all_rows);
  for (const auto& [status, trials] : by_status)
    text += format_reason_rows(result, trials, get_name(status), &Trial::reason, all_rows);
  return text.empty() ? text : text + "\n";
}

std::string result_table(const Result& result, bool all_rows, std::size_t width) {
  auto [rows, alignment] = ranked_cells(result, all_rows);
  if (result.timed && compute_width(align_columns(rows, alignment)) > width) {
    const std::size_t bars = alignment.find('<');
    for (Row& row : rows) {
      if (row.size() > bars) row.erase(row.begin() + static_cast<std::ptrdiff_t>(bars));
    }
    alignment.pop_back();
  }
  std::string summary = format_summary(result);
  // The summary's line breaks assume a greater width.
  if (compute_width(summary) > width) {
    for (std::size_t at = 0; (at = summary.find("\n  ", at)) != summary.npos;)
      summary.replace(at, 3, " ");
  }
  return fmt::format("{}\n{}{}{}", wrap_text("", format_title(result), width),
                     align_columns(rows, alignment), rows.empty() ? "" : "\n",
                     wrapped_lines(failure_rows(result, all_rows) + summary, width));
}

}  // namespace cutune
