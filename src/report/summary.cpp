#include "report/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/verdict.h"
#include "core/rates.h"
#include "formats/imported_results.h"
#include "report/evidence_text.h"
#include "support/text_wrapping.h"

namespace cutune {
namespace {

/// Wraps `text` with a hanging indent.
std::string paragraph(const std::string& text) { return wrap_text("", text, 100, 2); }

std::string explain_kept_baseline(const Result& result) {
  const std::string baseline = describe_launch(result.baseline(), shown_parameters(result));
  const analysis::Verdict verdict = analysis::get_verdict(result);
  if (verdict == analysis::Verdict::nothing_tuned) {
    const std::string message = get_nothing_to_tune_message(result);
    return fmt::format("Only the baseline ran, so nothing could be tuned: {}.\n{}", baseline,
                       message.empty() ? "" : paragraph(message));
  }
  if (verdict == analysis::Verdict::faster_unverified) {
    return fmt::format(
        "The baseline, {}, stays because the faster launches could not be verified.\n", baseline);
  }
  return fmt::format("Keep what you have: nothing measurably beats the baseline, {}.\n", baseline);
}

std::string verdict_on_baseline(const Result& result) {
  const Trial& best = result.trials[*result.best];
  const Trial& baseline = result.baseline();
  if (result.interrupted)
    return fmt::format("Best so far: {}.\n", describe_launch(best, shown_parameters(result)));
  if (is_baseline_tied_with_best(result)) return explain_kept_baseline(result);
  if (!baseline.timing) {
    return fmt::format("Best: {}. The baseline {}.\n",
                       describe_launch(best, shown_parameters(result)),
                       failure_phrase(baseline.status));
  }
  const auto [speedup, low, high] = time_ratio(baseline, best);
  return fmt::format("Best: {}, {:.3f} ± {:.3f} times as fast as the baseline.\n",
                     describe_launch(best, shown_parameters(result)), speedup, (high - low) / 2);
}

std::string about_the_best(const Result& result) {
  constexpr std::size_t max_named_count = 4;
  const Trial& best = result.trials[*result.best];
  std::string text = verdict_on_baseline(result);
  if (const std::string evidence = describe_equivalence(result); !evidence.empty())
    text += paragraph(evidence);
  if (!result.holds_for.empty() && !is_baseline_tied_with_best(result))
    text += paragraph(fmt::format("The best holds for {}.", describe_covered_launches(result)));
  if (!best.size_limit.empty()) text += fmt::format("The best is right {}.\n", best.size_limit);
  if (!result.ties.empty()) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(result.ties.size(), max_named_count); ++i) {
      names.push_back(describe_launch(result.trials[result.ties[i]], shown_parameters(result)));
    }
    if (result.ties.size() > max_named_count)
      names.push_back(fmt::format("{} more", result.ties.size() - max_named_count));
    text += paragraph(fmt::format("As fast as the best: {}.", fmt::join(names, "; ")));
  }
  std::vector<std::string> rates;
  if (const auto rate = compute_bandwidth(best, result.device)) {
    rates.push_back(fmt::format("{:.0f} GB/s, {:.0f}% of the memory's peak",
                                rate->billions_per_second, 100 * rate->fraction_of_peak));
  }
  if (const auto rate = compute_arithmetic_rate(best, result.device)) {
    rates.push_back(fmt::format("{:.0f} GFLOP/s, {:.0f}% of the float peak",
                                rate->billions_per_second, 100 * rate->fraction_of_peak));
  }
  if (!rates.empty()) text += fmt::format("The best reaches {}.\n", fmt::join(rates, ", and "));
  return text;
}

std::string about_occupancy_choice(const Result& result) {
  const Trial& choice = result.trials[*result.occupancy_choice];
  const std::string subject =
      fmt::format("The occupancy API's choice, block {},", block_text(choice));
  if (!result.timed) return subject + " is only a hint: `cutune tune` measures.\n";
  if (!result.best) return "";
  if (!choice.timing) return fmt::format("{} {}.\n", subject, failure_phrase(choice.status));
  if (result.occupancy_choice == result.best ||
      std::ranges::count(result.ties, *result.occupancy_choice) > 0) {
    return subject + " is as fast as the best.\n";
  }
  if (!choice.unverified_reason.empty()) return subject + " could not be verified.\n";
  const double percent = 100 * (time_ratio(choice, result.trials[*result.best]).value - 1);
  return fmt::format("{} is {:.1f}% {}.\n", subject, std::abs(percent),
                     percent < 0 ? "faster" : "slower");
}

std::string registry(const Result& result) {
  const Status fine = result.timed ? Status::ok : Status::legal;
  const auto count = std::ranges::count(result.trials, fine, &Trial::status);
  const std::string search =
      result.is_exhaustive
          ? ""
          : fmt::format(" The {} search left part of the space untried.", result.strategy);
  if (!result.timed)
    return fmt::format("{} of {} legal. Nothing was timed.{}", count, result.trials.size(), search);
  const bool also_right = result.second_size_variables && result.best && !result.interrupted &&
                          result.trials[*result.best].size_limit.empty();
  std::string checked = " and verified against the " + result.verification;
  if (result.captured) {
    checked = result.holds_for.empty() ? " and verified on the captured input only,"
                                       : " and verified on the captured input,";
  }
  if (result.verification == "none") checked = ", not verified,";
  return fmt::format(
      "{} of {} timed{} in {:.1f} s.{}{}", count, result.trials.size(), checked, result.seconds,
      also_right
          ? fmt::format(" The best is right at {} too.", to_text(*result.second_size_variables))
          : "",
      result.interrupted ? " The run was interrupted." : search);
}

std::string foreign_summary(const Result& result) {
  const std::string best =
      result.best ? paragraph(fmt::format("Best: {}.", describe_launch(result.trials[*result.best],
                                                                       shown_parameters(result))))
                  : "";
  return fmt::format("{}{} of {} timed by another tuner.\n", best,
                     std::ranges::count(result.trials, Status::ok, &Trial::status),
                     result.trials.size());
}

}  // namespace

std::string block_text(const Trial& trial) {
  const auto& [block, grid] = std::tie(trial.shape.block, trial.shape.grid);
  const int axes = block[2] != 1 || grid[2] != 1 ? 3 : block[1] != 1 || grid[1] != 1 ? 2 : 1;
  return fmt::format("{}", fmt::join(block.begin(), block.begin() + axes, "x"));
}

std::string describe_launch(const Trial& trial, const std::vector<std::string>& parameters) {
  std::vector<std::string> parts;
  // A native plugin that fails early, or launches nothing, has no block to show.
  if (trial.resources || trial.shape.block != Dim3{1, 1, 1} || parameters.empty())
    parts.push_back("block " + block_text(trial));
  for (const std::string& name : parameters)
    parts.push_back(fmt::format("{}={}", name, to_text(trial.parameters.at(name))));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> shown_parameters(const Result& result) {
  std::vector<std::string> names = result.parameter_names;
  std::erase_if(names, [&](const std::string& name) {
    const auto same = [&](const Trial& trial) {
      return trial.parameters.at(name) == result.baseline().parameters.at(name);
    };
    return (is_block_name(name) && !is_imported(result)) ||
           std::ranges::all_of(result.trials, same);
  });
  return names;
}

std::string format_summary(const Result& result) {
  if (is_imported(result)) return foreign_summary(result);
  std::string text;
  if (!result.assumptions.empty())
    text += paragraph(fmt::format("Assumed: {}.", fmt::join(result.assumptions, "; ")));
  if (result.best) text += about_the_best(result);
  if (result.occupancy_choice) text += about_occupancy_choice(result);
  for (const SanitizerRun& run : result.sanitizer) {
    if (run.outcome == "clean")
      text += fmt::format("compute-sanitizer's {} finds no error in the best.\n", run.tool);
  }
  text += paragraph(registry(result));
  if (!result.findings.empty()) text += "\nFindings:\n";
  for (const Finding& finding : result.findings) text += paragraph("- " + finding.message);
  return text;
}

}  // namespace cutune
