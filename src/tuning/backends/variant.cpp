#include "tuning/backends/variant.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "compiler/scan/tokens.h"
#include "support/error.h"

namespace cutune {
namespace {

std::string how_to_give(const KernelDeclaration& kernel, const std::string& missing) {
  return fmt::format(
      "\n{0} is a template of <{1}>. Give the arguments, with --entry '{0}<...>', or the values to "
      "try for each, with --param {2}=...",
      kernel.name, fmt::join(kernel.template_parameters, ", "), missing);
}

/// The entry may be a parameter that chooses between kernels.
std::string chosen_entry(const Job& job, const TextTemplate& written, const Scope& scope) {
  const std::string entry = written.render(scope);
  return job.has_parameter(entry) && scope.contains(entry) ? to_text(scope.at(entry)) : entry;
}

/// Returns an upper bound where a comparison operator makes the count ambiguous.
std::size_t count_template_arguments(const std::string& entry) {
  const compile::Tokens code = compile::scan(entry).code;
  std::size_t count = 0;
  int depth = 0;
  for (std::size_t i = 0; i < code.size(); i = code.after(i)) {
    if (code[i].is("<")) ++depth;
    if (code[i].is(">")) --depth;
    if (depth == 1 && code[i].is_any({"<", ","}) && !code[i + 1].is(">")) ++count;
  }
  return depth == 0 ? count : std::numeric_limits<std::size_t>::max();
}

/// Returns the template parameters for which `entry` has no argument.
std::span<const std::string> left_open(const KernelDeclaration& kernel, const std::string& entry) {
  const std::span names = kernel.template_parameters;
  return names.subspan(std::min(count_template_arguments(entry), names.size()));
}

bool is_jobs_own(const Job& job, const std::string& name) {
  const auto is_it = [&](const auto& named) { return named.name == name; };
  return job.has_parameter(name) || is_block_name(name) ||
         std::ranges::any_of(job.variables, is_it) || std::ranges::any_of(job.macros, is_it);
}

/// Omitted template arguments are taken from the job's values of the same names.
std::string completed_entry(const Job& job, std::string entry, const Scope& scope,
                            const Source& source) {
  const KernelDeclaration* kernel = source.find_kernel(entry);
  if (!kernel) return entry;
  const std::span names = left_open(*kernel, entry);
  // The remaining parameters may have defaults, but C++ has no way to skip one.
  const auto missing =
      std::ranges::find_if(names, [&](const auto& name) { return !scope.contains(name); });
  const auto later =
      std::find_if(missing, names.end(), [&](const auto& name) { return is_jobs_own(job, name); });
  if (later != names.end()) {
    throw InputError(
        "{} cannot reach {} unless the template's arguments before it are given too.{}", *later,
        entry, how_to_give(*kernel, *missing));
  }
  for (auto name = names.begin(); name != missing; ++name) {
    if (entry.find('<') == entry.npos) entry += "<>";
    const char* comma = count_template_arguments(entry) > 0 ? ", " : "";
    entry.insert(std::min(entry.rfind('>'), entry.size()), comma + to_text(scope.at(*name)));
  }
  return entry;
}

}  // namespace

std::string hint_for_template(const Job& job, const Scope& scope, const Source& source) {
  const std::string entry = chosen_entry(job, *job.entry, scope);
  const KernelDeclaration* kernel = source.find_kernel(entry);
  if (!kernel) return "";
  for (const std::string& name : left_open(*kernel, entry)) {
    if (!scope.contains(name)) return how_to_give(*kernel, name);
  }
  return "";
}

Variant make_variant(const Job& job, const TextTemplate& entry, const Configuration& configuration,
                     const Toolchain& toolchain) {
  Scope scope = configuration.scope;
  restore_floats(job, scope);
  const Scope without_macros = scope;
  for (const auto& [name, expression] : job.macros)
    scope[name] = expression.evaluate(without_macros);
  Variant variant{
      .entry = completed_entry(job, chosen_entry(job, entry, scope), scope, toolchain.source),
      .max_registers = configuration.max_registers,
      .architecture = toolchain.architecture};
  for (const std::string& name : macro_names(job))
    variant.parameters[name] = to_text(scope.at(name));
  for (const TextTemplate& flag : job.flags) {
    const std::string text = flag.render(scope);
    if (!flag.is_expression()) {
      variant.flags.push_back(text);
      continue;
    }
    // One value of a parameter may hold several flags, or none.
    std::istringstream words(text);
    for (std::string word; words >> word;) variant.flags.push_back(word);
  }
  for (const ArgumentSpec& symbol : job.symbols) variant.symbols.push_back(symbol.name);
  return variant;
}

}  // namespace cutune
