#include "job/argument_matching.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/error.h"
#include "support/suggestion.h"

namespace cutune {
namespace {

template <typename T>
std::vector<std::string> list_names(const std::vector<T>& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const T& entry : list) names.push_back(entry.name);
  return names;
}

std::string format_declaration(const std::vector<Member>& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const Member& member : members) parts.push_back(member.type.name + " " + member.name);
  return fmt::format("({})", fmt::join(parts, ", "));
}

/// Matches by name if the job uses only the kernel's names, else by position.
std::vector<ArgumentSpec> in_kernel_order(const Job& job, const std::vector<Member>& parameters) {
  const std::vector<ArgumentSpec>& given = *job.arguments;
  if (given.size() != parameters.size()) {
    throw InputError("{}: the job has {} arguments, but the kernel takes {}: {}", job.file.string(),
                     given.size(), parameters.size(), format_declaration(parameters));
  }
  const std::vector<std::string> names = list_names(parameters);
  const bool by_name =
      std::ranges::count(names, "") == 0 && std::ranges::is_permutation(names, list_names(given));
  std::vector<ArgumentSpec> ordered;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const ArgumentSpec& spec =
        by_name ? *std::ranges::find(given, names[i], &ArgumentSpec::name) : given[i];
    if (!spec.name.empty() && spec.name != names[i] && std::ranges::count(names, spec.name) > 0) {
      throw InputError("{}: '{}' is in the place of '{}'; the kernel takes {}", spec.origin,
                       spec.name, names[i], format_declaration(parameters));
    }
    ordered.push_back(spec);
  }
  return ordered;
}

void apply(const ArgumentOverride& change, ArgumentSpec& spec, const Type& type) {
  const bool is_buffer = type.kind == Type::Kind::pointer || spec.texture;
  if (change.amount) (is_buffer ? spec.count : spec.value) = change.amount;
  if (change.amount && !is_buffer) spec.fields.clear();
  if (change.fill) spec.fill = change.fill;
  if (change.comparison) spec.comparison = change.comparison;
}

}  // namespace

std::vector<ArgumentSpec> match_arguments(const Job& job, const std::vector<Member>& parameters) {
  std::vector<ArgumentSpec> specs = job.arguments ? in_kernel_order(job, parameters)
                                                  : std::vector<ArgumentSpec>(parameters.size());
  for (std::size_t i = 0; i < specs.size(); ++i) {
    ArgumentSpec& spec = specs[i];
    if (spec.name.empty()) spec.name = parameters[i].name;
    if (spec.name.empty()) spec.name = fmt::format("arg{}", i);
    if (spec.origin.empty()) spec.origin = fmt::format("the argument {}", spec.name);
  }
  for (const ArgumentOverride& change : job.changes) {
    const auto found = std::ranges::find(specs, change.name, &ArgumentSpec::name);
    if (found == specs.end()) {
      throw InputError("the kernel has no argument '{}'; it takes {}.{}", change.name,
                       format_declaration(parameters),
                       format_suggestion(change.name, list_names(specs)));
    }
    apply(change, *found, parameters[found - specs.begin()].type);
  }
  return specs;
}

std::vector<ArgumentSpec> match_fields(const ArgumentSpec& spec, const Type& record) {
  if (record.kind != Type::Kind::record) {
    throw InputError("{}: {} has no fields that cutune can set", spec.origin, record.name);
  }
  const std::vector<std::string> names = list_names(record.members);
  for (const ArgumentSpec& field : spec.fields) {
    if (std::ranges::count(names, field.name) == 0) {
      throw InputError("{}: {} has no field '{}'.{}", spec.origin, record.name, field.name,
                       format_suggestion(field.name, names));
    }
  }
  std::vector<ArgumentSpec> ordered;
  for (const std::string& name : names) {
    if (std::ranges::count(spec.fields, name, &ArgumentSpec::name) != 1) {
      throw InputError("{}: give the field '{}' once; {} has {}", spec.origin, name, record.name,
                       format_declaration(record.members));
    }
    ordered.push_back(*std::ranges::find(spec.fields, name, &ArgumentSpec::name));
    ordered.back().name = spec.name + "." + name;
  }
  return ordered;
}

}  // namespace cutune
