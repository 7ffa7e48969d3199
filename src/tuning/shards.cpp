#include "tuning/shards.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "analysis/verdict.h"
#include "core/evidence.h"
#include "support/error.h"
#include "tuning/best_selection.h"

namespace cutune {
namespace {

using Parts = std::vector<std::pair<std::string, Report>>;

void check_complete(const Parts& parts) {
  std::vector<std::string> faults;
  const auto first =
      std::ranges::find_if(parts, [](const auto& part) { return part.second.shard.has_value(); });
  std::map<int, std::string> files;
  for (const auto& [file, report] : parts) {
    if (!report.shard || report.shard->jobs == 0) {
      faults.push_back(file + " was not made with --shard");
    } else if (report.shard->sweep != first->second.shard->sweep ||
               report.shard->count != first->second.shard->count) {
      faults.push_back(fmt::format("{} is from another job than {}", file, first->first));
    } else if (const auto [earlier, is_new] = files.emplace(report.shard->index, file); !is_new) {
      faults.push_back(
          fmt::format("{} repeats shard {}, which {} has", file, earlier->first, earlier->second));
    } else if (std::ranges::any_of(report.results, &Result::interrupted) ||
               report.error == "interrupted") {
      faults.push_back(file + " was interrupted; finish it with --resume");
    }
  }
  std::vector<int> missing;
  constexpr std::size_t max_named_count = 100;
  for (int index = 0; first != parts.end() && index < first->second.shard->count &&
                      missing.size() < max_named_count;
       ++index) {
    if (!files.contains(index)) missing.push_back(index);
  }
  if (!missing.empty())
    faults.push_back(fmt::format("of {} shards, these are missing: {}", first->second.shard->count,
                                 fmt::join(missing, ", ")));
  if (!faults.empty()) throw InputError("cannot merge: {}", fmt::join(faults, "; "));
}

double best_time(const Result& result) {
  return result.best ? median_us(result.trials[*result.best]) : HUGE_VAL;
}

/// A fault, such as a data race, invalidates every slice's best; a slice with no best does not.
bool has_fault(const Result& slice) { return slice.failure_kind == FailureKind::fault; }

/// The ties of a slice without evidence would appear verified in the merged result.
void check_same_evidence(const std::vector<Result>& slices) {
  std::set<bool> kinds;
  for (const Result& slice : slices) {
    if (slice.best) kinds.insert(records_equivalence(slice));
  }
  if (kinds.size() > 1) {
    throw InputError(
        "cannot merge: only some parts of {} record 'equivalence'; run all shards with one version "
        "of cutune",
        slices.front().kernel);
  }
}

bool have_same_size_check(const Result& a, const Result& b) {
  return a.second_size_variables == b.second_size_variables &&
         a.size_rules.value_or(SizeRules()).multiples ==
             b.size_rules.value_or(SizeRules()).multiples;
}

/// A slice's warning about its own trials may be false for the entire space.
void drop_refuted_warnings(Result& whole) {
  const bool has_faster =
      !whole.best || analysis::has_faster_ineligible_trial(whole, whole.trials[*whole.best]);
  std::erase_if(whole.warnings, [&](const Warning& warning) {
    if (warning.kind == "nothing_to_tune") return analysis::has_launched_alternative(whole);
    return !has_faster && (warning.kind == "unverified_faster" || warning.kind == "size_limited");
  });
}

/// Merges slices of one space. Unless one has found a fault, the slice with the fastest launch is
/// the primary one, so that the best and the baseline were timed in the same run.
Result join_slices(std::vector<Result> slices) {
  check_same_evidence(slices);
  std::ranges::stable_sort(slices, {}, best_time);
  std::stable_partition(slices.begin(), slices.end(), has_fault);
  Result whole = slices.front();
  std::set<std::size_t> recommended(whole.ties.begin(), whole.ties.end());
  if (whole.best) recommended.insert(*whole.best);
  for (const Result& slice : std::span(slices).subspan(1)) {
    const std::size_t shift = whole.trials.size() - 1;
    const bool has_same_size_check = have_same_size_check(whole, slice);
    for (std::size_t i = 1; i < slice.trials.size(); ++i) {
      Trial& trial = whole.trials.emplace_back(slice.trials[i]);
      if (trial.same_as > 0) *trial.same_as += shift;
      // The merged result has the primary slice's second size, which does not apply to this trial.
      if (!has_same_size_check && trial.equivalence != Equivalence::none) {
        trial.equivalence = Equivalence::tested;
        trial.verified_range.reset();
      }
      if (i == slice.best || std::ranges::count(slice.ties, i) > 0) recommended.insert(i + shift);
    }
    for (const Warning& warning : slice.warnings) {
      if (std::ranges::count(whole.warnings, warning.kind, &Warning::kind) == 0)
        whole.warnings.push_back(warning);
    }
    whole.is_exhaustive &= slice.is_exhaustive;
    whole.seconds += slice.seconds;
  }
  whole.ties.clear();
  if (whole.best) find_ties(whole, [&](std::size_t trial) { return recommended.contains(trial); });
  whole.occupancy_choice = occupancy_choice(whole);
  drop_refuted_warnings(whole);
  return whole;
}

/// Lists each distinct error once, with the first file that has it.
std::string join_errors(const Parts& parts, bool are_slices) {
  std::set<std::string> seen;
  std::vector<std::string> errors;
  for (const auto& [file, report] : parts) {
    // The merged result has a slice's failure if that holds for the entire space.
    if (are_slices ? !has_command_error(report) : report.error.empty()) continue;
    if (seen.insert(report.error).second) errors.push_back(file + ": " + report.error);
  }
  return fmt::to_string(fmt::join(errors, "; "));
}

/// Ignores the kernel's name: it may be a directory name, which can differ between nodes.
bool same_problem(const Result& a, const Result& b) {
  return std::tie(a.entry, a.variables, a.parameter_names, a.source_hash, a.device.name) ==
         std::tie(b.entry, b.variables, b.parameter_names, b.source_hash, b.device.name);
}

}  // namespace

std::vector<Assignment> compute_assignments(const Shard& shard, std::size_t jobs) {
  const auto index = static_cast<std::size_t>(shard.index);
  const auto count = static_cast<std::size_t>(shard.count);
  if (jobs < count) {
    const std::size_t job = index % jobs;
    return {{job, {index / jobs, (count - job + jobs - 1) / jobs}}};
  }
  std::vector<Assignment> own;
  for (std::size_t job = index; job < jobs; job += count) own.push_back({job});
  return own;
}

Report merge(Parts parts) {
  check_complete(parts);
  std::ranges::sort(parts, {}, [](const auto& part) { return part.second.shard->index; });
  const std::size_t jobs = parts.front().second.shard->jobs;
  const bool are_slices = jobs < parts.size();
  Report merged{.not_replayed = parts.front().second.not_replayed};
  merged.error = join_errors(parts, are_slices);
  std::map<std::size_t, std::vector<Result>> slices;
  if (are_slices) {
    for (auto& [file, report] : parts) {
      std::ranges::move(report.results, std::back_inserter(slices[report.shard->index % jobs]));
      report.results.clear();
    }
  }
  // Jobs were assigned round-robin, so interleaving the parts restores their order.
  for (std::size_t turn = 0, before = 1; merged.results.size() != before; ++turn) {
    before = merged.results.size();
    for (auto& [file, report] : parts) {
      if (turn < report.results.size()) merged.results.push_back(std::move(report.results[turn]));
    }
  }
  for (auto& [job, rest] : slices) {
    const std::size_t expected =
        compute_assignments({static_cast<int>(job), static_cast<int>(parts.size())}, jobs)
            .front()
            .slice.count;
    while (!rest.empty()) {
      const Result first = rest.front();
      const auto others =
          std::stable_partition(rest.begin(), rest.end(),
                                [&](const Result& result) { return !same_problem(result, first); });
      const auto found = static_cast<std::size_t>(rest.end() - others);
      if (found != expected) {
        throw InputError("cannot merge: only {} of the {} parts of {} {} were timed on {}{}{}",
                         found, expected, first.kernel, to_text(first.variables), first.device.name,
                         merged.error.empty() ? "" : "; ", merged.error);
      }
      merged.results.push_back(join_slices({others, rest.end()}));
      rest.erase(others, rest.end());
    }
  }
  return merged;
}

}  // namespace cutune
