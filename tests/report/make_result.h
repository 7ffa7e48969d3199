// Results with the evidence that a verified run records.
#pragma once

#include <cstdint>
#include <utility>

#include "core/result.h"

namespace cutune::test {

inline Value make_integer(std::int64_t number) { return {number}; }

inline Trial make_trial(std::int64_t block_x, double microseconds,
                        Equivalence equivalence = Equivalence::none) {
  return {.parameters = {{"block_x", {block_x}}},
          .shape = {.block = {block_x, 1, 1}, .grid = {7, 1, 1}},
          .status = Status::ok,
          .resources = KernelResources{.registers = 32},
          .timing = Timing{.microseconds = {microseconds, microseconds, microseconds}},
          .equivalence = equivalence};
}

/// The baseline is block 1024, and the best is block `best_block_x`, which is proved. Every
/// variable was changed by the check at a second size.
inline Result make_result(const Scope& variables, std::int64_t best_block_x = 128) {
  Result result{.kernel = "k",
                .variables = variables,
                .parameter_names = {"block_x"},
                .device = {.name = "GPU", .limits = get_architecture_limits("sm_90")},
                .timed = true,
                .verification = "baseline",
                .second_size_variables = variables,
                .trials = {make_trial(1024, 200, Equivalence::tested),
                           make_trial(best_block_x, 100, Equivalence::proved)},
                .best = 1};
  SizeRules rules;
  for (const auto& variable : variables) rules.multiples[variable.first] = make_integer(1);
  result.size_rules = std::move(rules);
  return result;
}

inline Result make_result(std::int64_t n, std::int64_t best_block_x = 128) {
  return make_result(Scope{{"n", {n}}}, best_block_x);
}

inline SizeRules& get_rules(Result& result) {
  return result.size_rules ? *result.size_rules : result.size_rules.emplace();
}

/// Makes `result` what a version without equivalence checks would have written.
inline void remove_evidence(Result& result) {
  result.size_rules.reset();
  for (Trial& trial : result.trials) trial.equivalence = Equivalence::none;
}

}  // namespace cutune::test
