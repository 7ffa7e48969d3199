// Checks configurations against each distinct launch of a captured program.
#pragma once

#include <vector>

#include "tuning/backends/program_launches.h"
#include "tuning/verification/equivalence_tester.h"

namespace cutune::tuning {

/// For each configuration, its weakest evidence over all launches but `recorded`, with the launch
/// named in its reason. `recorded` is the baseline, whose kernel is used for the others too. The
/// worker holds the captured memory.
std::vector<Evidence> check_program_launches(const ProgramLaunches& program,
                                             const Runnable& recorded,
                                             const std::vector<Scope>& configurations,
                                             EquivalenceTester& tester, KernelAnalyses& analyses);

/// Combines the evidence from two problems. The first failure or obstacle is kept.
void merge_evidence(Evidence& evidence, Evidence other);

}  // namespace cutune::tuning
