#include "tuning/verification/program_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "binary/ptx/analysis/dependence.h"
#include "core/legality.h"
#include "device/api/coverage.h"

namespace cutune::tuning {
namespace {

// Each test takes some tens of milliseconds.
constexpr std::size_t max_tested_launch_count = 64;

using Masks = std::vector<std::string>;

class ProgramCheck {
 public:
  ProgramCheck(const Runnable& recorded, std::size_t configuration_count, EquivalenceTester& tester,
               KernelAnalyses& analyses)
      : recorded_(recorded),
        tester_(tester),
        analyses_(analyses),
        evidence_(configuration_count, {Equivalence::proved}) {}

  std::vector<Evidence> run(const ProgramLaunches& program,
                            const std::vector<Scope>& configurations) {
    const std::vector<ProgramLaunch> launches = program.list_launches();
    for (std::size_t index = 0; index < launches.size(); ++index) {
      if (std::ranges::count(evidence_, Equivalence::none, &Evidence::equivalence) ==
          std::ssize(evidence_))
        break;
      check_launch(launches[index], program.plan_replacements(index, configurations));
    }
    if (program.is_complete()) return evidence_;
    for (Evidence& evidence : evidence_) {
      merge_evidence(
          evidence,
          {.reason = fmt::format(
               "the capture does not list all of the kernel's launches: it is from cutune "
               "0.1.0, or there are more than {} distinct ones",
               capture::max_distinct_launch_count)});
    }
    return evidence_;
  }

 private:
  void add_evidence(std::size_t index, const LaunchGroup& group, Evidence evidence) {
    if (evidence.equivalence == Equivalence::none) {
      evidence.reason =
          fmt::format("the program's launch with grid {}{}{}: {}", to_text(group.grid),
                      group.arguments.empty() ? "" : " and ", group.arguments, evidence.reason);
    }
    merge_evidence(evidence_[index], std::move(evidence));
  }

  /// The bytes that can influence control in either kernel; all of them where there is no PTX.
  Masks get_control_bytes(const Runnable& baseline, const Runnable& candidate) {
    Masks masks;
    for (const Argument& argument : baseline.launch.arguments)
      masks.emplace_back(argument.bytes.size(), '\0');
    for (const Runnable* runnable : {&baseline, &candidate}) {
      const auto [entry, is_new] = control_bytes_.try_emplace(runnable->launch.code_hash);
      const KernelGraphResult& graph = analyses_.get_graph(*runnable->kernel);
      if (is_new && graph) entry->second = find_control_parameter_bytes(**graph);
      for (std::size_t i = 0; i < masks.size(); ++i) {
        const bool is_known =
            i < entry->second.size() && entry->second[i].size() == masks[i].size();
        for (std::size_t byte = 0; byte < masks[i].size(); ++byte) {
          if (!is_known || entry->second[i][byte] != 0) masks[i][byte] = '\xff';
        }
      }
    }
    return masks;
  }

  /// Launches that differ only in data, such as a time step, then compare equal.
  static Launch erase_data_bytes(Launch launch, const Masks& control_bytes) {
    for (std::size_t i = 0; i < control_bytes.size(); ++i) {
      for (std::size_t byte = 0; byte < control_bytes[i].size(); ++byte) {
        if (control_bytes[i][byte] == 0) launch.arguments[i].bytes[byte] = 0;
      }
    }
    launch.shape.carveout = -1;
    return launch;
  }

  static bool has_overlap(const Masks& first, const Masks& second) {
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
      for (std::size_t byte = 0; byte < std::min(first[i].size(), second[i].size()); ++byte) {
        if (first[i][byte] != 0 && second[i][byte] != 0) return true;
      }
    }
    return false;
  }

  /// Nothing if the candidate must be tested on this launch.
  std::optional<Evidence> decide_without_test(std::size_t index, const ProgramLaunch& launch,
                                              const Runnable& baseline, const Runnable& candidate) {
    if (tester_.is_proved(baseline, candidate, launch.unknown_bytes))
      return {{Equivalence::proved}};
    const Masks control_bytes = get_control_bytes(baseline, candidate);
    if (has_overlap(launch.unknown_bytes, control_bytes))
      return {
          {.reason = "the arguments that decide its branches and addresses vary or were not seen"}};
    std::set<Launch>& tested = tested_launches_[index];
    tested.insert(erase_data_bytes(recorded_.launch, control_bytes));
    if (!tested.insert(erase_data_bytes(baseline.launch, control_bytes)).second)
      return {{Equivalence::tested}};
    if (tested.size() <= max_tested_launch_count) return std::nullopt;
    return {
        {.reason = fmt::format("only {} distinct launches are tested", max_tested_launch_count)}};
  }

  void check_launch(const ProgramLaunch& launch, const std::vector<PlannedLaunch>& replacements) {
    std::optional<Runnable> baseline = launch.runnable;
    if (baseline) {
      baseline->kernel = recorded_.kernel;
      baseline->launch.code_hash = recorded_.launch.code_hash;
    }
    std::vector<std::size_t> indices;
    std::vector<const Runnable*> candidates;
    for (std::size_t i = 0; i < replacements.size(); ++i) {
      const auto& [trial, candidate] = replacements[i];
      if (evidence_[i].equivalence == Equivalence::none) continue;
      if (!baseline) {
        add_evidence(i, launch.group, {.reason = "it has memory that the recorded launch lacks"});
      } else if (!candidate) {
        add_evidence(i, launch.group, {.status = trial.status, .reason = trial.reason});
      } else if (auto evidence = decide_without_test(i, launch, *baseline, *candidate)) {
        add_evidence(i, launch.group, std::move(*evidence));
      } else {
        indices.push_back(i);
        candidates.push_back(&*candidate);
      }
    }
    if (candidates.empty()) return;
    std::vector<Evidence> tested = tester_.compare(
        *baseline, candidates, {.depth = device::TestDepth::quick, .forbids_extra_accesses = true});
    for (std::size_t i = 0; i < indices.size(); ++i)
      add_evidence(indices[i], launch.group, std::move(tested[i]));
  }

  const Runnable& recorded_;
  EquivalenceTester& tester_;
  KernelAnalyses& analyses_;
  std::vector<Evidence> evidence_;
  std::map<std::string, Masks> control_bytes_;               ///< By code hash.
  std::map<std::size_t, std::set<Launch>> tested_launches_;  ///< By configuration.
};

}  // namespace

std::vector<Evidence> check_program_launches(const ProgramLaunches& program,
                                             const Runnable& recorded,
                                             const std::vector<Scope>& configurations,
                                             EquivalenceTester& tester, KernelAnalyses& analyses) {
  return ProgramCheck(recorded, configurations.size(), tester, analyses)
      .run(program, configurations);
}

void merge_evidence(Evidence& evidence, Evidence other) {
  if (evidence.equivalence == Equivalence::none) return;
  if (other.equivalence == Equivalence::none) {
    evidence = std::move(other);
    return;
  }
  evidence.equivalence = std::min(evidence.equivalence, other.equivalence);
  device::merge_coverage(evidence.coverage, other.coverage);
}

}  // namespace cutune::tuning
