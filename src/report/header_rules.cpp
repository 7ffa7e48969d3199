#include "report/header_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/rounding.h"
#include "report/cpp_arithmetic.h"
#include "report/cpp_expression.h"
#include "report/cpp_record.h"

namespace cutune {
namespace {

using analysis::SizeDomain;
/// Boolean C++ expressions, in the order of their evaluation.
using Conditions = std::vector<std::string>;

constexpr std::string_view shape_source = R"(
// False unless `value` is a whole number from `lowest` to `highest`.
template <typename Integer>
constexpr bool set_within(Integer& target, Value value, long long lowest, long long highest) {
  value = narrow(value);
  if (!is_integer(value) || value.whole < lowest || value.whole > highest) return false;
  target = static_cast<Integer>(value.whole);
  return true;
}
)";

constexpr std::string_view dispatch_template = R"(
// Whether the launch with this `rule` may serve `size`. Computes the block and shared_bytes.
constexpr bool apply_rule(int rule, [[maybe_unused]] const Size& size,
                          [[maybe_unused]] Shape& shape) {{
  switch (rule) {{
{}    default:
      return false;
  }}
}}
)";

std::optional<Conditions> translate_domain(const SizeDomain& domain, const CppRecord& size) {
  Conditions conditions;
  for (const auto& [name, identifier, type] : size.get_members()) {
    if (const auto fixed = domain.fixed_values.find(name); fixed != domain.fixed_values.end()) {
      const std::string literal = format_literal(fixed->second, type);
      conditions.push_back(type == CppType::text
                               ? fmt::format("same(size.{}, {})", identifier, literal)
                               : fmt::format("size.{} == {}", identifier, literal));
    } else if (const auto range = domain.ranges.find(name); range != domain.ranges.end()) {
      if (type != CppType::integer) return std::nullopt;
      const auto [min, max, multiple] = range->second;
      conditions.push_back(fmt::format("size.{} >= {}", identifier, format_literal({min}, type)));
      if (max < INT64_MAX)
        conditions.push_back(fmt::format("size.{} <= {}", identifier, format_literal({max}, type)));
      if (multiple > 1)
        conditions.push_back(fmt::format("size.{} % {} == 0", identifier, multiple));
    }
  }
  return conditions;
}

/// The device's limit, or less where the kernel's registers allow fewer threads.
std::int64_t get_max_threads(const Trial& trial, const DeviceLimits& limits) {
  constexpr std::int64_t register_allocation_unit = 8;
  constexpr std::int64_t thread_allocation_unit = 128;
  if (!trial.resources || trial.resources->registers <= 0) return limits.max_threads_per_block;
  const std::int64_t thread_count =
      limits.registers_per_block /
      round_up(std::int64_t{trial.resources->registers}, register_allocation_unit);
  return std::min<std::int64_t>(limits.max_threads_per_block,
                                thread_count / thread_allocation_unit * thread_allocation_unit);
}

/// Translates the `size_rules` of one launch, for one GPU's limits.
class RuleTranslator {
 public:
  RuleTranslator(const Result& result, const Trial& trial, const SizeDomain& domain,
                 const CppRecord& size, const Scope& limits)
      : result_(result), trial_(trial), constants_(analysis::build_scope(result, trial, limits)) {
    for (const auto& [name, identifier, type] : size.get_members()) {
      if (domain.fixed_values.contains(name)) continue;
      constants_.erase(name);
      if (type == CppType::text) continue;
      bindings_[name] = type == CppType::real ? fmt::format("narrow(real(size.{}))", identifier)
                                              : fmt::format("integer(size.{})", identifier);
    }
  }

  std::optional<Conditions> translate_constraints(const SizeRules& rules) const {
    Conditions conditions;
    for (const std::string& constraint : rules.constraints) {
      const auto code = translate_expression(constraint, constants_, bindings_);
      if (!code) return std::nullopt;
      if (*code != "integer(1)") conditions.push_back(fmt::format("is_true({})", *code));
    }
    return conditions;
  }

  /// Each condition sets a part of `shape`, and is false if that exceeds a device limit.
  std::optional<Conditions> translate_shape(const SizeRules& rules) const {
    const DeviceLimits& limits = result_.device.limits;
    Conditions conditions;
    CppBindings bindings = bindings_;
    for (std::size_t axis = 0; !rules.block.empty() && axis < block_names.size(); ++axis) {
      const std::string member = fmt::format("shape.block.{}", "xyz"[axis]);
      const std::string name = block_names[axis];
      if (!constants_.contains(name) && !result_.variables.contains(name))
        bindings[name] = fmt::format("integer({})", member);
      if (axis >= rules.block.size()) continue;
      const auto code = translate_expression(rules.block[axis], constants_, bindings_);
      if (!code) return std::nullopt;
      conditions.push_back(
          fmt::format("set_within({}, {}, 1, {})", member, *code, limits.max_block[axis]));
    }
    if (!rules.block.empty()) {
      conditions.push_back(fmt::format("shape.block.x * shape.block.y * shape.block.z <= {}",
                                       get_max_threads(trial_, limits)));
    }
    if (rules.shared_bytes.empty()) return conditions;
    const auto code = translate_expression(rules.shared_bytes, constants_, bindings);
    if (!code) return std::nullopt;
    const std::int64_t static_bytes = trial_.resources ? trial_.resources->static_shared_bytes : 0;
    conditions.push_back(fmt::format("set_within(shape.shared_bytes, {}, 0, {})", *code,
                                     limits.max_shared_bytes_per_block - static_bytes));
    return conditions;
  }

 private:
  const Result& result_;
  const Trial& trial_;
  Scope constants_;
  CppBindings bindings_;
};

/// For a GPU that was not measured: each distinct set of limits, with `sm_count` unknown.
std::vector<Scope> list_limits(const DeviceLimits& measured, GpuScope gpus) {
  std::vector<Scope> all_limits{limit_names(measured)};
  if (gpus == GpuScope::measured) return all_limits;
  for (const char* architecture : {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"})
    all_limits.push_back(limit_names(get_architecture_limits(architecture)));
  for (Scope& limits : all_limits) limits.erase("sm_count");
  return all_limits;
}

std::optional<Conditions> translate_size_rules(const Result& result, const Trial& trial,
                                               const SizeDomain& domain, const CppRecord& size,
                                               GpuScope gpus) {
  Conditions conditions;
  if (!result.size_rules) return conditions;
  std::optional<Conditions> common_shape;
  for (const Scope& limits : list_limits(result.device.limits, gpus)) {
    const RuleTranslator translator(result, trial, domain, size, limits);
    const auto constraints = translator.translate_constraints(*result.size_rules);
    const auto shape = translator.translate_shape(*result.size_rules);
    if (!constraints || !shape || (common_shape && shape != common_shape)) return std::nullopt;
    common_shape = shape;
    for (const std::string& condition : *constraints) {
      if (std::ranges::count(conditions, condition) == 0) conditions.push_back(condition);
    }
  }
  if (common_shape) conditions.insert(conditions.end(), common_shape->begin(), common_shape->end());
  return conditions;
}

}  // namespace

std::optional<int> HeaderRules::add_rule(const Result& result, const Trial& trial,
                                         const SizeDomain& domain, GpuScope gpus) {
  std::optional<Conditions> conditions = translate_domain(domain, size_);
  const std::optional<Conditions> rules = translate_size_rules(result, trial, domain, size_, gpus);
  if (!conditions || !rules) return std::nullopt;
  needs_arithmetic_ |= !rules->empty();
  conditions->insert(conditions->end(), rules->begin(), rules->end());
  const std::string code =
      conditions->empty() ? "true" : fmt::to_string(fmt::join(*conditions, " &&\n             "));
  return index_by_code_.emplace(code, static_cast<int>(index_by_code_.size())).first->second;
}

std::string HeaderRules::format_source() const {
  std::vector<std::string> cases(index_by_code_.size());
  for (const auto& [code, index] : index_by_code_)
    cases[index] = fmt::format("    case {}:\n      return {};\n", index, code);
  const std::string dispatch = fmt::format(dispatch_template, fmt::join(cases, ""));
  return needs_arithmetic_ ? fmt::format("{}{}{}", cpp_arithmetic_source, shape_source, dispatch)
                           : dispatch;
}

}  // namespace cutune
