#include "formats/report_file.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/imported_results.h"
#include "formats/json_limits.h"
#include "formats/json_stream.h"
#include "formats/recorded_run.h"
#include "formats/report_fields.h"
#include "formats/trial_index.h"
#include "support/error.h"

namespace cutune {
namespace {

using namespace std::string_view_literals;

/// Thrown at the first key that only another tuner's file has.
struct NotAReport : std::exception {};

/// A result as serialized: trials by rank, and copies of those with a role, such as `best`.
struct ListedResult {
  /// The last launch group, warning and finding are placeholders that the next one is parsed into.
  Result result{.holds_for = {LaunchGroup{}}, .warnings = {Warning{}}, .findings = {Finding{}}};
  std::optional<Trial> baseline;
  std::optional<Trial> best;
  std::optional<Trial> occupancy_choice;
  std::vector<Scope> ties;
  std::vector<std::pair<Scope, Scope>> duplicate_trials;  ///< A trial, and its `same_as` trial.
};

/// An interrupted run lists no unfinished trial, though one may have a role, such as `baseline`.
std::size_t find_or_add(std::vector<Trial>& trials, const Trial& trial_to_find) {
  const auto found = std::ranges::find(trials, trial_to_find.parameters, &Trial::parameters);
  if (found != trials.end()) return found - trials.begin();
  trials.push_back(trial_to_find);
  return trials.size() - 1;
}

void check_parameter_names(const Result& result) {
  for (const Trial& trial : result.trials) {
    if (!have_same_names(trial.parameters, result.baseline().parameters))
      throw InputError("The trial '{:.80}' has other parameters than the baseline.",
                       to_text(trial.parameters));
  }
}

Result resolve(ListedResult listed) {
  Result& result = listed.result;
  result.holds_for.pop_back();
  result.warnings.pop_back();
  result.findings.pop_back();
  std::vector<Trial>& trials = result.trials;
  if (!listed.baseline) throw InputError("It has no 'baseline'.");
  const auto place = static_cast<std::ptrdiff_t>(find_or_add(trials, *listed.baseline));
  std::rotate(trials.begin(), trials.begin() + place, trials.begin() + place + 1);
  if (listed.occupancy_choice)
    result.occupancy_choice = find_or_add(trials, *listed.occupancy_choice);
  check_parameter_names(result);
  result.timed |= is_imported(result) || listed.best;

  const TrialIndex index(trials);
  const auto find_ok = [&](const Scope& parameters, std::string_view role) {
    const std::optional<std::size_t> found = index.find(parameters);
    if (!found || trials[*found].status != Status::ok)
      throw InputError("{} is not among its trials that are ok.", role);
    return *found;
  };
  if (listed.best) result.best = find_ok(listed.best->parameters, "Its best");
  for (const Scope& tie : listed.ties) result.ties.push_back(find_ok(tie, "A tie"));
  for (const auto& [twin, original] : listed.duplicate_trials) {
    if (const auto found = index.find(twin)) trials[*found].same_as = index.find(original);
  }
  return std::move(result);
}

class ReportReader : public JsonListener {
 public:
  bool needs_subtree(JsonPath path) const override {
    static constexpr std::array sizes{"block"sv,      "grid"sv,     "cluster"sv,
                                      "max_block"sv,  "max_grid"sv, "grid_counts_clusters_of"sv,
                                      "constraints"sv};
    static constexpr std::array scopes{"parameters"sv,       "same_as"sv, "variables"sv,
                                       "also_verified_at"sv, "min"sv,     "max"sv};
    return path.size() > 2 && (std::ranges::count(sizes, path.back()) > 0 ||
                               std::ranges::count(scopes, path[path.size() - 2]) > 0);
  }

  void on_value(JsonPath path, Value value) override {
    if (path.empty()) return;
    if (!has_version_ && is_foreign_key(path)) throw NotAReport();
    if (const std::size_t depth = trial_depth(path); depth > 0) {
      set_trial_field(trial_, joined(path.subspan(depth)), value);
      if (path[2] == "baseline"sv && path.size() == 5 && path[3] == "parameters"sv)
        add_parameter_name(path[4]);
    } else if (is_in_result(path)) {
      set_result_field(listed_.result, joined(path.subspan(2)), value);
    } else if (path.size() > 2 && path[0] == "not_replayed"sv) {
      set_use_field(use_, joined(path.subspan(2)), value);
    } else if (joined(path) == "format_version") {
      check_report_version(value);
      has_version_ = true;
    } else if (path[0] == "results"sv) {
      throw InputError("Its 'results' must be a list of objects.");
    } else {
      set_report_field(report_, joined(path), value);
    }
  }

  void on_object_end(JsonPath path) override {
    if (path.size() == 2 && path[0] == "not_replayed"sv) {
      check_result_count(report_.not_replayed.size() + 1);
      report_.not_replayed.push_back(std::exchange(use_, {}));
    }
    if (!is_in_result(path, 2)) return;
    if (path.size() == 2) {
      check_result_count(report_.results.size() + 1);
      report_.results.push_back(resolve(std::exchange(listed_, {})));
    } else if (path.size() == trial_depth(path)) {
      end_trial(path[2]);
    } else if (path.size() == 3 && path[2] == "size_rules"sv) {
      // Empty rules have no value that would have created them.
      if (!listed_.result.size_rules) listed_.result.size_rules.emplace();
    } else if (path.size() == 4) {
      if (path[2] == "holds_for"sv) listed_.result.holds_for.emplace_back();
      if (path[2] == "warnings"sv) listed_.result.warnings.emplace_back();
      if (path[2] == "findings"sv) listed_.result.findings.emplace_back();
    }
  }

  bool is_report() const override { return has_version_; }

  Report finish() {
    if (!has_version_ && report_.error.empty()) {
      throw InputError(
          "It has no 'format_version'. Give a cutune report, a T4 file or a Kernel Tuner cache.");
    }
    if (report_.shard && report_.shard->index >= report_.shard->count)
      throw InputError("Its shard's index is not less than its count.");
    return std::move(report_);
  }

  /// The current read position, for error messages.
  std::string place() const {
    return inside_result_ ? fmt::format(", result {}", report_.results.size() + 1) : "";
  }

 private:
  static bool is_foreign_key(JsonPath path) {
    return path[0] == "tune_params_keys"sv || path[0] == "cache"sv ||
           (path.size() > 2 && path[0] == "results"sv && path[2] == "configuration"sv);
  }

  bool is_in_result(JsonPath path, std::size_t min_depth = 3) {
    inside_result_ = path.size() >= min_depth && path[0] == "results"sv && path[1] == "[]"sv;
    return inside_result_;
  }

  /// The number of keys of `path` that lead to the enclosing trial; 0 if there is none.
  std::size_t trial_depth(JsonPath path) {
    if (!is_in_result(path)) return 0;
    const std::string_view key = path[2];
    if (key == "trials" || key == "ties") return path.size() > 3 ? 4 : 0;
    return key == "best" || key == "baseline" || key == "occupancy_choice" ? 3 : 0;
  }

  std::string_view joined(JsonPath path) {
    key_.clear();
    for (const std::string& part : path) {
      if (&part != path.data()) key_ += '.';
      key_ += part;
    }
    return key_;
  }

  void add_parameter_name(const std::string& name) {
    std::vector<std::string>& names = listed_.result.parameter_names;
    if (names.size() < trial_.trial.parameters.size()) names.push_back(name);
  }

  void end_trial(std::string_view role) {
    check_trial(trial_);
    auto [trial, has_status, same_as] = std::exchange(trial_, {});
    trial.passed_check = trial.status == Status::ok;
    if (!same_as.empty())
      listed_.duplicate_trials.emplace_back(trial.parameters, std::move(same_as));
    if (role == "trials") {
      listed_.result.trials.push_back(std::move(trial));
    } else if (role == "ties") {
      listed_.ties.push_back(std::move(trial.parameters));
    } else if (role == "best") {
      listed_.best = std::move(trial);
    } else if (role == "occupancy_choice") {
      listed_.occupancy_choice = std::move(trial);
    } else if (listed_.baseline) {
      throw InputError("It has two baselines.");
    } else {
      listed_.baseline = std::move(trial);
    }
  }

  Report report_;
  ListedResult listed_;
  ListedTrial trial_;
  CapturedKernelStats use_;
  std::string key_;
  bool has_version_ = false;
  bool inside_result_ = false;
};

}  // namespace

Report read_report(const std::filesystem::path& path) {
  ResultsFile file(path);
  ReportReader reader;
  try {
    stream_json(file, reader);
    return reader.finish();
  } catch (const InputError& error) {
    throw InputError("Cannot read results from {}{}: {}", file.name(), reader.place(),
                     error.what());
  } catch (const NotAReport&) {
    Report report;
    for (const RecordedRun& run : read_recorded(file))
      report.results.push_back(import_external_result(run));
    return report;
  }
}

}  // namespace cutune
