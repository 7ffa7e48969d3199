#include "report/header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/launch_table.h"
#include "formats/imported_results.h"
#include "report/cpp_record.h"
#include "report/header_rules.h"
#include "support/error.h"

namespace cutune {
namespace {

using analysis::LaunchTable;

// A user's text goes only into identifiers and literals, never into a comment.
constexpr std::string_view preamble =
    R"(// Tuned launches, written by `cutune report --format header`. C++17, with no dependencies.
//
//   const auto launch = cutune_tuned::KERNEL::lookup(properties.name, {VARIABLES});
//
// The variables are those of KERNEL::Size, in alphabetical order.
// The grid depends on the problem size, so it is given only for a GPU and size that were measured.
// Elsewhere it is zeros: work it out from the block, as the job's `threads` or `grid` does.
// Check for Basis::none before you use a launch.
#pragma once
)";

constexpr std::string_view kernel_template = R"(
namespace cutune_tuned::{name} {{

struct Size {{
{size_members}}};

struct Parameters {{
{parameter_members}}};

struct Dim3 {{
  unsigned x, y, z;
}};

enum class Basis {{
  none,      // No launch is known to work and to satisfy the constraints. The rest is zero.
  baseline,  // The launch that was there before tuning.
  nearby,    // Tuned for another size, and verified for this one.
  measured,  // Within 2% of the best on this GPU at this size.
}};

struct Launch {{
  Basis basis;
  Dim3 block, grid, cluster;
  long long shared_bytes;  // Dynamic.
  int carveout;            // Percent of the L1 storage wanted as shared memory; -1 for any.
  Parameters parameters;
}};

namespace detail {{

struct Shape {{
  Dim3 block, grid, cluster;
  long long shared_bytes;
  int carveout;
}};

struct Measured {{
  const char* gpu;
  Size size;
  Basis basis;  // At this size.
  int entry;
  int rule;  // For other sizes; -1 if it serves none.
  Shape shape;
}};

inline constexpr Parameters entries[] = {{
{entries}}};

inline constexpr Measured measured[] = {{
{measured}}};

constexpr Launch launch(Basis basis, const Shape& shape, const Parameters& parameters) {{
  const Dim3 grid = basis == Basis::measured ? shape.grid : Dim3{{}};
  return {{basis, shape.block, grid, shape.cluster, shape.shared_bytes, shape.carveout, parameters}};
}}

constexpr bool same(const char* a, const char* b) {{
  for (; a && b && *a == *b; ++a, ++b) {{
    if (*a == 0) return true;
  }}
  return false;
}}

// The larger over the smaller: 1 only if they are equal, and 0 if they cannot be compared.
template <typename Number>
constexpr double factor(Number a, Number b) {{
  if (a == b) return 1;
  if (a <= Number{{}} || b <= Number{{}}) return 0;
  const double ratio = static_cast<double>(a) / static_cast<double>(b);
  return (a > b ? ratio : 1 / ratio) + 1e-9;
}}

constexpr double factor(const char* a, const char* b) {{ return same(a, b) ? 1 : 0; }}

constexpr double distance([[maybe_unused]] const Size& a, [[maybe_unused]] const Size& b) {{
  return {distance};
}}
{rules}
constexpr Launch find_baseline([[maybe_unused]] const char* gpu,
                               [[maybe_unused]] const Size& size) {{
{fallbacks}  return {{}};
}}

}}  // namespace detail

// `gpu` is the name in cudaDeviceProp.
constexpr Launch lookup(const char* gpu, const Size& size) {{
  Launch nearest{{}};
  double min_distance = 0;
  for (const detail::Measured& measured : detail::measured) {{
    const double distance = detail::distance(size, measured.size);
    if (distance <= 0 || !detail::same(gpu, measured.gpu)) continue;
    const Parameters& parameters = detail::entries[measured.entry];
    detail::Shape shape = measured.shape;
    if (distance <= 1) {{
      return measured.basis == Basis::none ? Launch{{}}
                                           : detail::launch(measured.basis, shape, parameters);
    }}
    if ((min_distance <= 0 || distance < min_distance) &&
        detail::apply_rule(measured.rule, size, shape)) {{
      nearest = detail::launch(Basis::nearby, shape, parameters);
      min_distance = distance;
    }}
  }}
  return min_distance > 0 ? nearest : detail::find_baseline(gpu, size);
}}

}}  // namespace cutune_tuned::{name}
)";

std::string shape_initializer(const LaunchShape& shape) {
  return fmt::format("{{{{{}}}, {{{}}}, {{{}}}, {}, {}}}", fmt::join(shape.block, ", "),
                     fmt::join(shape.grid, ", "), fmt::join(shape.cluster, ", "),
                     shape.shared_bytes, shape.carveout);
}

CppRecord size_record(const LaunchTable& table) {
  std::vector<std::string> names;
  for (const auto& variable : table.sizes.front().result->variables)
    names.push_back(variable.first);
  std::vector<const Scope*> values;
  values.reserve(table.sizes.size());
  for (const LaunchTable::Size& size : table.sizes) values.push_back(&size.result->variables);
  return {names, values};
}

CppRecord parameter_record(const LaunchTable& table) {
  std::vector<const Scope*> values;
  values.reserve(table.fallbacks.size() + table.launches.size());
  for (const LaunchTable::Fallback& fallback : table.fallbacks)
    values.push_back(&fallback.result->baseline().parameters);
  for (const Trial* launch : table.launches) values.push_back(&launch->parameters);
  return {table.sizes.front().result->parameter_names, values};
}

/// A parameter or a size is often a macro in the program that includes the header.
std::string shielded_from_macros(const std::string& code, const std::set<std::string>& names) {
  std::string before = "\n";
  std::string after = "\n";
  for (const std::string& name : names) {
    before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return before + code + after;
}

std::string format_measured_rows(const LaunchTable& table, const CppRecord& size,
                                 HeaderRules& rules) {
  std::string rows;
  for (const auto& [result, trial, launch, is_tuned, domain] : table.sizes) {
    const std::optional<int> rule =
        domain ? rules.add_rule(*result, *trial, *domain, GpuScope::measured) : std::nullopt;
    const char* basis = is_tuned ? "measured" : trial ? "baseline" : "none";
    rows += fmt::format(
        "    {{{}, {}, Basis::{}, {}, {}, {}}},\n", string_literal(result->device.name),
        size.initializer(result->variables), basis, launch, rule.value_or(-1),
        trial && !is_imported(*result) ? shape_initializer(trial->shape) : "{{}, {}, {}, 0, -1}");
  }
  return rows;
}

/// Formats the statements of `find_baseline`. Those for one GPU precede those for any GPU.
std::string format_fallbacks(const LaunchTable& table, const CppRecord& parameters,
                             HeaderRules& rules) {
  std::string for_measured_gpus;
  std::string for_any_gpu;
  std::set<std::string> emitted;
  for (const LaunchTable::Fallback& fallback : table.fallbacks) {
    const Result& result = *fallback.result;
    const Trial& baseline = result.baseline();
    const auto add_rule = [&](GpuScope gpus) {
      const std::optional<int> rule =
          fallback.domain ? rules.add_rule(result, baseline, *fallback.domain, gpus) : std::nullopt;
      return rule ? rule
                  : rules.add_rule(result, baseline, {.fixed_values = result.variables}, gpus);
    };
    const auto format_statement = [&](int rule, const std::string& gpu_condition) {
      LaunchShape shape = baseline.shape;
      shape.grid = {};
      const std::string statement = fmt::format(
          "  if (Shape shape{}; {}apply_rule({}, size, shape))\n"
          "    return launch(Basis::baseline, shape, {});\n",
          shape_initializer(shape), gpu_condition, rule,
          parameters.initializer(baseline.parameters));
      return emitted.insert(statement).second ? statement : "";
    };
    const std::optional<int> portable_rule = add_rule(GpuScope::any);
    if (portable_rule) for_any_gpu += format_statement(*portable_rule, "");
    if (const auto rule = add_rule(GpuScope::measured); rule && rule != portable_rule) {
      for_measured_gpus += format_statement(
          *rule, fmt::format("same(gpu, {}) && ", string_literal(result.device.name)));
    }
  }
  return for_measured_gpus + for_any_gpu;
}

std::string kernel_source(const LaunchTable& table, const std::string& name) {
  const CppRecord size = size_record(table);
  const CppRecord parameters = parameter_record(table);
  std::string entries;
  for (const Trial* launch : table.launches)
    entries += fmt::format("    {},\n", parameters.initializer(launch->parameters));
  HeaderRules rules(size);
  const std::string measured = format_measured_rows(table, size, rules);
  const std::string fallbacks = format_fallbacks(table, parameters, rules);
  const std::string code = fmt::format(
      kernel_template, fmt::arg("name", name), fmt::arg("size_members", size.declarations()),
      fmt::arg("parameter_members", parameters.declarations()), fmt::arg("entries", entries),
      fmt::arg("measured", measured), fmt::arg("fallbacks", fallbacks),
      fmt::arg("distance", size.distance()), fmt::arg("rules", rules.format_source()));
  std::set<std::string> members;
  size.add_identifiers_to(members);
  parameters.add_identifiers_to(members);
  return shielded_from_macros(code, members);
}

}  // namespace

std::string report_header(const Report& report) {
  const std::vector<LaunchTable> tables = analysis::launch_tables(report);
  if (tables.empty()) throw InputError("No result has a best launch to put into a header.");
  std::string text(preamble);
  std::set<std::string> namespaces;
  for (const LaunchTable& table : tables)
    text += kernel_source(table, make_unique_identifier(table.kernel, namespaces));
  return text;
}

}  // namespace cutune
