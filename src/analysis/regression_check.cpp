#include "analysis/regression_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "formats/imported_results.h"
#include "formats/trial_index.h"

namespace cutune {
namespace {

std::string_view get_cache_name(const Result& result) {
  if (is_imported(result)) return "";
  return get_name(result.cache);
}

std::vector<std::string> environment_changes(const Result& base, const Result& next) {
  std::vector<std::string> changes;
  const auto note = [&](const char* what, std::string_view before, std::string_view after) {
    if (before != after)
      changes.push_back(fmt::format("{} was '{}' and is '{}'", what, before, after));
  };
  note("the GPU", base.device.name, next.device.name);
  note("the driver", base.device.driver, next.device.driver);
  note("the driver's CUDA", base.device.driver_cuda, next.device.driver_cuda);
  note("the toolkit", base.toolkit, next.toolkit);
  note("the cache mode", get_cache_name(base), get_cache_name(next));
  // A run that fails early has verified nothing, even though verification was enabled.
  if (next.best && next.verification == "none")
    note("verification", base.verification, next.verification);
  return changes;
}

/// The trials of `next` that have wrong output or crash, but were ok in `base`.
std::vector<const Trial*> broken_launches(const Result& base, const Result& next) {
  const TrialIndex index(base.trials);
  std::vector<const Trial*> broken;
  for (const Trial& trial : next.trials) {
    // Imported results do not distinguish kinds of failure.
    const bool is_broken =
        is_imported(next) ? trial.status != Status::ok
                          : trial.status == Status::wrong_output || trial.status == Status::crashed;
    const auto before = is_broken ? index.find(trial.parameters) : std::nullopt;
    if (before && base.trials[*before].status == Status::ok) broken.push_back(&trial);
  }
  return broken;
}

bool was_shared(const Result& result) {
  return std::ranges::count(result.warnings, "gpu_shared", &Warning::kind) > 0;
}

RegressionCheck check_times(const ComparedResult& base, const ComparedResult& next,
                            double max_slowdown) {
  const Estimate ratio = ratio_between_runs(*next.best, *base.best);
  const std::string change =
      fmt::format("The best's time changed by {:+.1f}% ({:+.1f}% to {:+.1f}%)",
                  100 * (ratio.value - 1), 100 * (ratio.low - 1), 100 * (ratio.high - 1));
  const auto with = [&](Verdict verdict, std::string_view relation, std::string_view advice = "") {
    return RegressionCheck{
        verdict,
        fmt::format("{}, {} the limit of {:g}%.{}", change, relation, 100 * max_slowdown, advice),
        ratio};
  };
  if (was_shared(*base.result) || was_shared(*next.result)) {
    return {Verdict::inconclusive,
            change + ", but another process shared the GPU. Measure again when it is idle.", ratio};
  }
  if (ratio.low > 1 + max_slowdown) return with(Verdict::slower, "beyond");
  if (ratio.high <= 1 + max_slowdown) return with(Verdict::pass, "within");
  return with(Verdict::inconclusive, "on both sides of", " Measure again, or widen the limit.");
}

RegressionCheck check_pair(const ComparedResult& base_side, const ComparedResult& next_side,
                           double max_slowdown) {
  const Result& base = *base_side.result;
  const Result& next = *next_side.result;
  if (!base.timed || !next.timed)
    return {Verdict::missing, "`analyze` takes no times. Give the reports of `tune`."};
  if (const auto changes = environment_changes(base, next); !changes.empty()) {
    return {Verdict::environment_changed,
            fmt::format("The runs cannot be compared: {}. Measure the base again.",
                        fmt::join(changes, "; "))};
  }
  if (base.best && !next.best && !next.interrupted)
    return {Verdict::run_failed, "The new run failed: " + next.failure};
  if (const auto broken = broken_launches(base, next); !broken.empty()) {
    const Trial& first = *broken.front();
    return {Verdict::launch_broken,
            fmt::format(
                "{} was ok and is now {}{}: {}", to_text(first.parameters), get_name(first.status),
                broken.size() > 1 ? fmt::format(", and {} more broke", broken.size() - 1) : "",
                first.reason)};
  }
  if (base.interrupted || next.interrupted) {
    return {Verdict::interrupted, fmt::format("The {} run was interrupted. Let it finish.",
                                              next.interrupted ? "new" : "base")};
  }
  if (!base.best) return {Verdict::missing, "The base run has no best to compare with."};
  return check_times(base_side, next_side, max_slowdown);
}

RegressionCheck make_missing_check(const char* run, const ComparedResult& other) {
  const std::string& gpu = other.result->device.name;
  return {Verdict::missing,
          fmt::format("The {} run has no such result{}.", run, gpu.empty() ? "" : " on " + gpu)};
}

/// Pairs results of the same GPU, and then the remaining results.
std::vector<RegressionCheck> check_match(const Match& match, const ReportComparison& comparison,
                                         double max_slowdown) {
  std::vector<ComparedResult> bases;
  std::vector<ComparedResult> nexts;
  for (const ComparedResult& side : match.sides)
    (comparison.inputs[side.input].file == 0 ? bases : nexts).push_back(side);
  std::vector<RegressionCheck> checks;
  for (const bool any_gpu : {false, true}) {
    for (auto base = bases.begin(); base != bases.end();) {
      const auto next = std::ranges::find_if(nexts, [&](const ComparedResult& side) {
        return any_gpu || side.result->device.name == base->result->device.name;
      });
      if (next == nexts.end()) {
        ++base;
        continue;
      }
      checks.push_back(check_pair(*base, *next, max_slowdown));
      nexts.erase(next);
      base = bases.erase(base);
    }
  }
  for (const ComparedResult& base : bases) checks.push_back(make_missing_check("new", base));
  for (const ComparedResult& next : nexts) checks.push_back(make_missing_check("base", next));
  for (RegressionCheck& check : checks) check.match = &match;
  return checks;
}

}  // namespace

std::string_view get_name(Verdict verdict) {
  constexpr std::array names{"pass",          "inconclusive",        "interrupted",
                             "missing",       "environment_changed", "slower",
                             "launch_broken", "run_failed"};
  return names.at(static_cast<std::size_t>(verdict));
}

RegressionReport check_regressions(const std::vector<ReportFile>& files,
                                   const ReportComparison& comparison, double max_slowdown) {
  RegressionReport gate{max_slowdown};
  for (const auto& [path, report] : files) {
    if (!report.results.empty()) continue;
    gate.checks.push_back(
        {Verdict::missing, fmt::format("{} has no results{}", path,
                                       report.error.empty() ? "." : ": " + report.error)});
  }
  for (const Match& match : comparison.matches)
    std::ranges::move(check_match(match, comparison, max_slowdown),
                      std::back_inserter(gate.checks));
  for (const RegressionCheck& check : gate.checks)
    gate.verdict = std::max(gate.verdict, check.verdict);
  return gate;
}

}  // namespace cutune
