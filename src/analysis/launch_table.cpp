#include "analysis/launch_table.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/set_cover.h"
#include "core/evidence.h"
#include "formats/imported_results.h"
#include "formats/trial_index.h"
#include "support/error.h"

namespace cutune::analysis {
namespace {

using Results = std::vector<const Result*>;

constexpr double tolerated_slowdown = 1.02;

/// Evidence from all results of a kernel about a launch on one GPU, at sizes that were not
/// measured.
class SizeRecord {
 public:
  SizeRecord(const Results& results, const std::string& gpu) {
    for (const Result* result : results) {
      for (const Trial& trial : result->trials) {
        // Another GPU's limits do not apply to `gpu`, but a wrong output on another GPU does.
        const bool is_failure = result->device.name == gpu ? has_failed(trial)
                                                           : trial.status == Status::wrong_output ||
                                                                 trial.status == Status::crashed;
        if (is_failure || !trial.size_limit.empty() || !trial.unverified_reason.empty())
          limited_.insert(make_key(trial.parameters));
      }
    }
  }

  std::optional<SizeDomain> get_domain(const Result& result, const Trial& trial) const {
    if (limited_.contains(make_key(trial.parameters))) return std::nullopt;
    return get_verified_domain(result, trial);
  }

 private:
  std::set<std::string> limited_;
};

bool may_be_entry(const Result& result, std::size_t index) {
  const Trial& trial = result.trials[index];
  if (trial.status != Status::ok) return false;
  if (is_imported(result)) return index == result.best;
  if (result.verification == "none") return false;
  if (!records_equivalence(result)) return is_best_or_tie(result, index);
  if (!is_verified(trial)) return false;
  // The baseline is the only launch that is tried even if it violates a constraint.
  if (index == 0 && !satisfies_constraints(result, trial)) return false;
  // A trial that is faster than the best, and not a tie, was ineligible.
  return is_best_or_tie(result, index) ||
         (trial.size_limit.empty() && median_us(trial) >= median_us(result.trials[*result.best]));
}

/// Trials that are valid at other sizes come first, then in order of increasing time.
std::vector<const Trial*> near_the_best(const Result& result, const SizeRecord& record) {
  std::vector<const Trial*> near;
  if (!result.best) return near;
  for (std::size_t index = 0; index < result.trials.size(); ++index) {
    if (may_be_entry(result, index)) near.push_back(&result.trials[index]);
  }
  if (near.empty()) return near;
  std::ranges::stable_sort(near, {}, [](const Trial* trial) { return median_us(*trial); });
  const double max_us = tolerated_slowdown *
                        std::max(median_us(result.trials[*result.best]), median_us(*near.front()));
  std::erase_if(near, [&](const Trial* trial) { return median_us(*trial) > max_us; });
  std::stable_partition(near.begin(), near.end(), [&](const Trial* trial) {
    return record.get_domain(result, *trial).has_value();
  });
  return near;
}

std::size_t find_index(const Trial& trial, std::vector<const Trial*>& launches) {
  const auto found = std::ranges::find(launches, trial.parameters, &Trial::parameters);
  if (found != launches.end()) return found - launches.begin();
  launches.push_back(&trial);
  return launches.size() - 1;
}

bool has_usable_baseline(const Result& result) {
  return !is_imported(result) && result.baseline().status == Status::ok;
}

void add_gpu(const Results& results, const SizeRecord& record, LaunchTable& table) {
  std::map<std::string, std::size_t> options;
  std::vector<std::vector<const Trial*>> candidates;
  std::vector<std::vector<std::size_t>> needs;
  for (const Result* result : results) {
    if (candidates.emplace_back(near_the_best(*result, record)).empty()) continue;
    needs.emplace_back();
    for (const Trial* trial : candidates.back())
      needs.back().push_back(
          options.emplace(make_key(trial->parameters), options.size()).first->second);
  }
  const std::vector<std::size_t> choices = find_minimum_cover(needs);
  std::size_t need = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Result& result = *results[index];
    LaunchTable::Size& size = table.sizes.emplace_back();
    size.result = &result;
    size.is_tuned = !candidates[index].empty();
    if (size.is_tuned) {
      size.trial =
          candidates[index][std::ranges::find(needs[need], choices[need]) - needs[need].begin()];
      size.domain = record.get_domain(result, *size.trial);
      ++need;
    } else if (result.best && has_usable_baseline(result) &&
               satisfies_constraints(result, result.baseline())) {
      size.trial = &result.baseline();
    }
    if (size.trial) size.launch = find_index(*size.trial, table.launches);
  }
}

std::vector<LaunchTable::Fallback> find_fallbacks(const Results& results) {
  std::set<std::string> failed;
  std::map<std::string, std::set<std::string>> baselines_by_gpu;
  for (const Result* result : results) {
    if (!is_imported(*result))
      baselines_by_gpu[result->device.name].insert(make_key(result->baseline().parameters));
    for (const Trial& trial : result->trials) {
      if (has_failed(trial)) failed.insert(make_key(trial.parameters));
    }
  }
  // A baseline that differs between sizes is a function of the size, which no report holds.
  const bool follows_size = std::ranges::any_of(
      baselines_by_gpu, [](const auto& entry) { return entry.second.size() > 1; });
  std::vector<LaunchTable::Fallback> fallbacks;
  for (const Result* result : results) {
    if (!has_usable_baseline(*result) || failed.contains(make_key(result->baseline().parameters)))
      continue;
    LaunchTable::Fallback& fallback = fallbacks.emplace_back();
    fallback.result = result;
    if (result->size_rules && !follows_size)
      fallback.domain = get_baseline_domain(*result->size_rules, result->variables);
  }
  return fallbacks;
}

void check_fit(const Results& results) {
  const Result& first = *results.front();
  std::set<std::pair<std::string, std::string>> seen;
  for (const Result* result : results) {
    if (!have_same_names(result->variables, first.variables) ||
        !have_same_names(result->baseline().parameters, first.baseline().parameters)) {
      throw InputError("The results of '{}' differ in the names of their variables or parameters.",
                       first.kernel);
    }
    if (!seen.emplace(result->device.name, make_key(result->variables)).second) {
      throw InputError("'{}' has two results for '{}' on the GPU '{}'. Leave one out.",
                       first.kernel, to_text(result->variables), result->device.name);
    }
  }
}

}  // namespace

std::vector<LaunchTable> launch_tables(const Report& report) {
  std::map<std::string, Results> by_kernel;
  for (const Result& result : report.results) {
    if (result.timed) by_kernel[result.kernel].push_back(&result);
  }
  std::vector<LaunchTable> tables;
  for (const auto& [kernel, results] : by_kernel) {
    check_fit(results);
    std::map<std::string, Results> by_gpu;
    for (const Result* result : results) by_gpu[result->device.name].push_back(result);
    LaunchTable table{.kernel = kernel, .fallbacks = find_fallbacks(results)};
    for (const auto& [gpu, on_gpu] : by_gpu) add_gpu(on_gpu, SizeRecord(results, gpu), table);
    if (!table.launches.empty()) tables.push_back(std::move(table));
  }
  return tables;
}

}  // namespace cutune::analysis
