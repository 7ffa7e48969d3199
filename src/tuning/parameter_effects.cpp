#include "tuning/parameter_effects.h"

#include <algorithm>

#include "compiler/scan/tokens.h"
#include "support/error.h"

namespace cutune {
namespace {

template <typename Effect>
bool changes(const ParameterEffects& of, const Parameter& parameter, Effect effect) {
  constexpr std::size_t max_tried_count = 32;
  const auto effect_with = [&](const Value& value) {
    Scope parameters = of.baseline;
    parameters[parameter.name] = value;
    return effect(of.instance.configure(parameters));
  };
  const std::vector<Value>& values = parameter.values;
  try {
    const auto first = effect_with(values.front());
    for (std::size_t i = values.size() - 1; i > 0 && values.size() - i <= max_tried_count; --i) {
      if (effect_with(values[i]) != first) return true;
    }
    return false;
  } catch (const InputError&) {
    return true;
  }
}

bool reaches_code(const ParameterEffects& of, const Parameter& parameter) {
  const Job& job = of.instance.job();
  return changes(of, parameter, [&](const Configuration& configuration) {
    Variant variant = make_variant(job, *job.entry, configuration, of.toolchain);
    std::erase_if(variant.parameters, [&](const auto& macro) {
      const auto in_flag = [&](const std::string& flag) {
        const compile::Tokens words = compile::scan(flag).code;
        return compile::contains_any(words.between(0, words.size()), {macro.first});
      };
      return !of.toolchain.source.uses(macro.first) && !in_flag(variant.entry) &&
             std::ranges::none_of(variant.flags, in_flag);
    });
    return std::tuple{variant.entry, variant.flags, variant.parameters, variant.max_registers};
  });
}

}  // namespace

bool ParameterEffects::do_most_need_compilation() const {
  // Parameters that affect only the launch shape need no separate compilation.
  constexpr double cheap_sharing = 8;
  double sharing = 1;
  for (const Parameter& parameter : instance.space().parameters()) {
    if (!reaches_code(*this, parameter)) sharing *= static_cast<double>(parameter.values.size());
  }
  return sharing < cheap_sharing;
}

std::vector<Warning> ParameterEffects::unused(const LaunchFactory& make_launch) const {
  std::vector<Warning> warnings;
  for (const Parameter& parameter : instance.space().parameters()) {
    if (parameter.values.size() < 2 || is_launch_setting(parameter.name) ||
        reaches_code(*this, parameter) || changes(*this, parameter, make_launch))
      continue;
    warnings.push_back(
        {"unused_parameter", fmt::format("Neither the source nor the launch uses {}, so its values "
                                         "share one measurement. Check its spelling.",
                                         parameter.name)});
  }
  return warnings;
}

}  // namespace cutune
