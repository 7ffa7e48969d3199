#include "analysis/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/evidence.h"
#include "formats/imported_results.h"
#include "formats/trial_index.h"

namespace cutune {
namespace {

constexpr double repeatability = 1.01;

/// A file gets one input per GPU, and another if it repeats a kernel and size on that GPU.
std::vector<ComparedResult> list_compared_results(const std::vector<ReportFile>& files,
                                                  std::vector<ComparedInput>& inputs) {
  std::vector<ComparedResult> sides;
  for (std::size_t file = 0; file < files.size(); ++file) {
    const auto& [path, report] = files[file];
    std::map<std::array<std::string, 3>, int> repeats;
    std::map<std::pair<std::string, int>, std::size_t> known;
    for (const Result& result : report.results) {
      const std::string& gpu = result.device.name;
      const int repeat = repeats[{gpu, result.kernel, make_key(result.variables)}]++;
      const auto [input, is_new] = known.emplace(std::pair(gpu, repeat), inputs.size());
      if (is_new) inputs.push_back({file, path, gpu});
      sides.push_back(
          {input->second, &result, result.best ? &result.trials[*result.best] : nullptr});
    }
    if (known.empty()) inputs.push_back({file, path});
  }
  return sides;
}

/// Another tuner's file has no variables, and may have no kernel name.
bool may_join(const Result& foreign, const Match& match) {
  const Result& other = *match.sides.front().result;
  if (!foreign.kernel.empty() && !match.kernel.empty())
    return foreign.kernel == match.kernel || foreign.kernel == other.entry;
  return have_same_names(foreign.baseline().parameters, other.baseline().parameters);
}

/// If `side` could match several sizes, it is assigned to none of them.
Match& match_for_foreign(const ComparedResult& side, std::vector<Match>& matches) {
  std::vector<Match*> fitting;
  for (Match& match : matches) {
    if (may_join(*side.result, match) &&
        std::ranges::count(match.sides, side.input, &ComparedResult::input) == 0)
      fitting.push_back(&match);
  }
  if (fitting.size() == 1) return *fitting.front();
  const auto sizeless = std::ranges::find_if(
      fitting, [](const Match* match) { return is_imported(*match->sides.front().result); });
  return sizeless == fitting.end() ? matches.emplace_back() : **sizeless;
}

std::vector<Match> group_results(const std::vector<ComparedResult>& sides) {
  std::vector<Match> matches;
  std::map<std::pair<std::string, std::string>, std::size_t> indices;
  for (const ComparedResult& side : sides) {
    const Result& result = *side.result;
    if (is_imported(result)) continue;
    const auto [place, is_new] =
        indices.emplace(std::pair(result.kernel, make_key(result.variables)), matches.size());
    if (is_new) matches.push_back({result.kernel, result.variables});
    matches[place->second].sides.push_back(side);
  }
  for (const ComparedResult& side : sides) {
    if (!is_imported(*side.result)) continue;
    Match& match = match_for_foreign(side, matches);
    if (match.kernel.empty()) match.kernel = side.result->kernel;
    match.sides.push_back(side);
  }
  return matches;
}

/// A ComparedResult with an index of its trials.
struct IndexedResult : ComparedResult {
  TrialIndex index;

  const Trial* find(const Trial& like) const {
    const std::optional<std::size_t> found = index.find(like.parameters);
    return found ? &result->trials[*found] : nullptr;
  }
};

CrossDeviceSlowdown compute_slowdown(const ComparedResult& from, const IndexedResult& to) {
  CrossDeviceSlowdown transfer{from.input, to.input};
  const Trial* there = from.best ? to.find(*from.best) : nullptr;
  if (!from.best) {
    transfer.reason = "there is no winner";
  } else if (!there || there->status == Status::legal) {
    transfer.reason = "not tried there";
  } else if (there->status != Status::ok) {
    transfer.reason = fmt::format("{} there", failure_phrase(there->status));
  } else if (!there->unverified_reason.empty()) {
    transfer.reason = "unverified there";
  } else if (!to.best) {
    transfer.reason = "there is no best there";
  } else {
    transfer.slowdown = time_ratio(*there, *to.best);
  }
  return transfer;
}

/// Returns nullopt if the configuration is missing, failed or ineligible in any of `sides`.
std::optional<MinimaxConfiguration> evaluate_compromise(const Trial& trial,
                                                        const std::vector<IndexedResult>& sides) {
  MinimaxConfiguration compromise{.trial = &trial, .worst_slowdown = 1};
  for (const IndexedResult& side : sides) {
    const Trial* there = side.best ? side.find(trial) : nullptr;
    if (!there || there->status != Status::ok || !there->unverified_reason.empty())
      return std::nullopt;
    if (there != side.best && !there->size_limit.empty()) return std::nullopt;
    compromise.worst_slowdown =
        std::max(compromise.worst_slowdown, median_us(*there) / median_us(*side.best));
    if (records_equivalence(*side.result) && !is_verified(*there) &&
        there != &side.result->baseline())
      compromise.unverified_inputs.push_back(side.input);
  }
  return compromise;
}

void choose_compromises(const std::vector<IndexedResult>& sides, Match& match) {
  for (const Trial& trial : sides.front().result->trials) {
    std::optional<MinimaxConfiguration> candidate = evaluate_compromise(trial, sides);
    if (!candidate) continue;
    std::optional<MinimaxConfiguration>& least =
        candidate->unverified_inputs.empty() ? match.compromise : match.unverified_compromise;
    if (!least || candidate->worst_slowdown < least->worst_slowdown) least = std::move(candidate);
  }
  if (match.compromise && match.unverified_compromise &&
      match.compromise->worst_slowdown <= match.unverified_compromise->worst_slowdown)
    match.unverified_compromise.reset();
}

void weigh(Match& match) {
  std::ranges::sort(match.sides, {}, &ComparedResult::input);
  const Trial* first = nullptr;
  for (ComparedResult& side : match.sides) {
    if (!side.best) continue;
    side.ratio = first ? ratio_between_runs(*side.best, *first) : Estimate{1, 1, 1};
    if (!first) first = side.best;
  }
  if (match.sides.size() < 2) return;
  std::vector<IndexedResult> sides;
  sides.reserve(match.sides.size());
  for (const ComparedResult& side : match.sides)
    sides.push_back({side, TrialIndex(side.result->trials)});
  for (const IndexedResult& from : sides) {
    for (const IndexedResult& to : sides) {
      if (&from != &to) match.transfers.push_back(compute_slowdown(from, to));
    }
  }
  choose_compromises(sides, match);
}

}  // namespace

ReportComparison compare(const std::vector<ReportFile>& files) {
  ReportComparison comparison;
  comparison.matches = group_results(list_compared_results(files, comparison.inputs));
  for (Match& match : comparison.matches) weigh(match);
  return comparison;
}

Estimate ratio_between_runs(const Trial& numerator, const Trial& denominator) {
  return compute_ratio(time_ratio(numerator, denominator), {1, 1 / repeatability, repeatability});
}

std::string format_title(const Match& match) {
  const std::string kernel = match.kernel.empty() ? "unnamed kernel" : match.kernel;
  return match.variables.empty() ? kernel : kernel + " " + to_text(match.variables);
}

}  // namespace cutune
