// The problem sizes for which there is evidence about a launch, before the job's constraints.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/result.h"

namespace cutune::analysis {

/// A variable that is in neither member may have any value.
struct SizeDomain {
  /// The multiples of `multiple` from `min` to `max`, inclusive.
  struct Range {
    std::int64_t min = 1;
    std::int64_t max = INT64_MAX;
    std::int64_t multiple = 1;
  };

  Scope fixed_values;
  std::map<std::string, Range> ranges;
};

/// Returns nullopt if `trial` is verified only at the size of `result`.
std::optional<SizeDomain> get_verified_domain(const Result& result, const Trial& trial);

/// Any size, except that a string or a list that `rules` read must keep its value in `variables`.
/// Returns nullopt if an expression of `rules` does not parse.
std::optional<SizeDomain> get_baseline_domain(const SizeRules& rules, const Scope& variables);

/// The names that the job's expressions may read for `trial`, with their values at the size of
/// `result`. `limits` is the result of `limit_names`.
Scope build_scope(const Result& result, const Trial& trial, const Scope& limits);

/// At the size of `result`. A constraint that cannot be evaluated is not satisfied.
bool satisfies_constraints(const Result& result, const Trial& trial);

}  // namespace cutune::analysis
