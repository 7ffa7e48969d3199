#include "report/capture_summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/verdict.h"
#include "core/legality.h"
#include "report/columns.h"
#include "report/evidence_text.h"
#include "report/summary.h"
#include "support/text_wrapping.h"

namespace cutune {
namespace {

std::string format_percentage(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string format_advice(const Result& result) {
  if (!result.best) return result.interrupted ? "interrupted" : "cannot verify";
  const Trial& best = result.trials[*result.best];
  const analysis::Verdict verdict = analysis::get_verdict(result);
  if (verdict == analysis::Verdict::improved) {
    if (!result.baseline().timing) return describe_launch(best, shown_parameters(result));
    return fmt::format("{}, grid {}: {:.2f} times as fast",
                       describe_launch(best, shown_parameters(result)), to_text(best.shape.grid),
                       time_ratio(result.baseline(), best).value);
  }
  if (result.interrupted) return "interrupted";
  if (verdict == analysis::Verdict::nothing_tuned) return "nothing could be tuned";
  if (verdict == analysis::Verdict::faster_unverified)
    return "the baseline stays: the faster launches could not be verified";
  return std::ranges::count(result.warnings, "needs_its_block", &Warning::kind) > 0
             ? "this kernel needs its block size"
             : "keep what you have";
}

/// Formats what does not fit in the table row: the launches that the recommendation is valid for,
/// or why there is none.
std::string format_note(const Result& result) {
  if (!result.best || !result.captured) return "";
  const std::string& kernel = result.captured->kernel;
  const analysis::Verdict verdict = analysis::get_verdict(result);
  const std::string message = get_nothing_to_tune_message(result);
  std::string note;
  if (verdict == analysis::Verdict::nothing_tuned && !message.empty()) {
    note = message.starts_with(kernel + ":") ? message : fmt::format("{}: {}", kernel, message);
  } else if (verdict == analysis::Verdict::improved && result.verification != "none") {
    note = result.holds_for.empty()
               ? fmt::format("{}: the advice holds for the captured launch only.", kernel)
               : fmt::format("{}: the advice holds for {}.", kernel,
                             describe_covered_launches(result));
  }
  return note.empty() ? "" : wrap_text("", note, 100, 2);
}

std::string format_notes(const std::vector<const Result*>& results) {
  std::string notes;
  for (const Result* result : results) notes += format_note(*result);
  const bool is_verified = std::ranges::any_of(
      results, [](const Result* result) { return result->verification != "none"; });
  return fmt::format(
      "{}{}{}\nA saving takes all of a kernel's launches to gain as much as the captured one.\n",
      notes, notes.empty() ? "" : "\n",
      is_verified ? "Each result was verified on the captured input." : "No result was verified.");
}

}  // namespace

std::string kernels_table(const std::vector<CapturedKernelStats>& kernels) {
  std::vector<Row> rows{{"kernel", "launches", "GPU time", "block", "grid", ""}};
  for (const CapturedKernelStats& use : kernels) {
    rows.push_back({use.kernel, std::to_string(use.launches), format_percentage(use.share),
                    to_text(use.block), to_text(use.grid),
                    use.reason.empty() ? "" : "not captured: " + use.reason});
  }
  return align_columns(rows, "<>>>><");
}

std::string savings_table(const Report& report) {
  std::vector<const Result*> results;
  for (const Result& result : report.results) {
    if (result.captured && result.timed) results.push_back(&result);
  }
  if (results.empty()) return "";
  std::ranges::stable_sort(results, std::greater(),
                           [](const Result* it) { return saving_us(*it); });
  std::vector<Row> rows{{"kernel", "GPU time", "saves (ms)", "of GPU time", ""}};
  for (const Result* result : results) {
    const CapturedKernelStats& use = *result->captured;
    const double saved = saving_us(*result);
    rows.push_back({use.kernel, format_percentage(use.share),
                    saved > 0 ? fmt::format("{:.3f}", saved / 1000) : "",
                    saved > 0 ? format_percentage(use.share * saved / use.gpu_us) : "",
                    format_advice(*result)});
  }
  for (const CapturedKernelStats& use : report.not_replayed)
    rows.push_back(
        {use.kernel, format_percentage(use.share), "", "", "not captured: " + use.reason});
  return fmt::format("\nWhat tuning would save the program\n\n{}\n{}", align_columns(rows, "<>>><"),
                     format_notes(results));
}

}  // namespace cutune
