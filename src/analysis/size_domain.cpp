#include "analysis/size_domain.h"

#include <algorithm>

#include "core/evidence.h"
#include "space/expr/expression.h"
#include "support/error.h"

namespace cutune::analysis {
namespace {

std::optional<std::int64_t> find_integer(const Scope& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  const auto* integer = std::get_if<std::int64_t>(&found->second.data);
  return integer ? std::optional(*integer) : std::nullopt;
}

/// Returns nullopt if the variable `name` must keep its measured value.
std::optional<SizeDomain::Range> get_range(const std::string& name, const SizeRules& rules,
                                           const Trial& trial) {
  const std::int64_t multiple = find_integer(rules.multiples, name).value_or(0);
  if (multiple < 1) return std::nullopt;
  if (trial.equivalence == Equivalence::proved) return SizeDomain::Range{.multiple = multiple};
  if (!trial.verified_range) return std::nullopt;
  const auto min = find_integer(trial.verified_range->min, name);
  const auto max = find_integer(trial.verified_range->max, name);
  if (!min || !max) return std::nullopt;
  return SizeDomain::Range{.min = *min, .max = *max, .multiple = multiple};
}

}  // namespace

std::optional<SizeDomain> get_verified_domain(const Result& result, const Trial& trial) {
  if (!result.size_rules || result.interrupted || !is_verified(trial) || !trial.size_limit.empty())
    return std::nullopt;
  // A proof covers the block's shape. Only the second size shows that the grid covers the problem.
  if (trial.equivalence == Equivalence::proved && !result.second_size_variables)
    return std::nullopt;
  SizeDomain domain;
  for (const auto& [name, value] : result.variables) {
    if (const auto range = get_range(name, *result.size_rules, trial)) {
      domain.ranges.emplace(name, *range);
    } else {
      domain.fixed_values.emplace(name, value);
    }
  }
  if (domain.ranges.empty()) return std::nullopt;
  return domain;
}

std::optional<SizeDomain> get_baseline_domain(const SizeRules& rules, const Scope& variables) {
  std::vector<std::string> texts = rules.constraints;
  texts.insert(texts.end(), rules.block.begin(), rules.block.end());
  if (!rules.shared_bytes.empty()) texts.push_back(rules.shared_bytes);
  SizeDomain domain;
  try {
    for (const std::string& text : texts) {
      const Expression expression(text, "size_rules");
      for (const auto& [name, value] : variables) {
        if (!to_real(value) && expression.names().contains(name))
          domain.fixed_values.emplace(name, value);
      }
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return domain;
}

Scope build_scope(const Result& result, const Trial& trial, const Scope& limits) {
  // The first insertion of a name wins, as in `Instance::configure`.
  Scope scope = trial.parameters;
  scope.insert(result.variables.begin(), result.variables.end());
  scope.insert(limits.begin(), limits.end());
  if (!result.size_rules || result.size_rules->block.empty()) {
    for (std::size_t axis = 0; axis < block_names.size(); ++axis)
      scope.emplace(block_names[axis], Value{trial.shape.block[axis]});
  }
  return scope;
}

bool satisfies_constraints(const Result& result, const Trial& trial) {
  if (!result.size_rules) return true;
  const Scope scope = build_scope(result, trial, limit_names(result.device.limits));
  try {
    return std::ranges::all_of(result.size_rules->constraints, [&](const std::string& text) {
      return Expression(text, "size_rules").holds(scope);
    });
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace cutune::analysis
