#include "job/input/job_request.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "job/input/compile_commands.h"
#include "job/input/value_parsers.h"
#include "support/error.h"

namespace cutune {
namespace {

void apply_to_launch(const JobRequest& request, LaunchRule& launch) {
  if (!request.threads.empty() && !request.grid.empty())
    throw InputError("give --threads or --grid, not both");
  if (!request.threads.empty() || !request.grid.empty()) launch.threads = launch.grid = {};
  if (!request.threads.empty()) launch.threads = parse_axes(request.threads, "--threads");
  if (!request.grid.empty()) launch.grid = parse_axes(request.grid, "--grid");
  if (!request.block.empty()) launch.block = parse_axes(request.block, "--block");
  if (!request.shared_bytes.empty())
    launch.shared_bytes.emplace(request.shared_bytes, "--shared-bytes");
}

void apply_to_space(const JobRequest& request, Job& job) {
  for (const auto& [name, values, origin] : parse_assignments(request.parameters, "--param")) {
    std::vector<Choice> choices;
    for (const std::string& value : values) {
      const bool surely_expression = value.starts_with("range(") || value.starts_with('[');
      choices.push_back(surely_expression ? Choice{Expression(value, origin)}
                                          : Choice::expression_or_text(value, origin));
    }
    set_named(job.parameters, {name, std::move(choices)});
  }
  for (const std::string& constraint : request.constraints)
    job.constraints.emplace_back(constraint, "--where");
  for (const NamedValues& given : parse_assignments(request.baseline, "--baseline")) {
    if (given.values.size() > 1)
      throw InputError("{}: the baseline has one value of it", given.origin);
    set_named(job.baseline,
              {given.name, Choice::expression_or_text(given.get_integer(), given.origin)});
  }
}

void apply_to_arguments(const JobRequest& request, Job& job) {
  for (const NamedValues& given : parse_assignments(request.amounts, "--arg")) {
    const std::string text =
        given.values.size() > 1 ? "[" + given.get_integer() + "]" : given.get_integer();
    job.changes.push_back({.name = given.name, .amount = Expression(text, given.origin)});
  }
  for (const NamedValues& given : parse_assignments(request.fills, "--fill")) {
    job.changes.push_back(
        {.name = given.name, .fill = make_fill(given.get_integer(), ".", given.origin)});
  }
  for (const NamedValues& given : parse_assignments(request.comparisons, "--compare")) {
    const std::vector<std::string> words = comparison_words();
    const auto found = std::ranges::find(words, given.get_integer());
    if (found == words.end())
      throw InputError("{}: expected one of {}", given.origin, fmt::join(words, ", "));
    job.changes.push_back(
        {.name = given.name, .comparison = static_cast<Comparison>(found - words.begin())});
  }
}

/// Each is "TYPE" or "NAME=TYPE".
std::vector<Named<Type>> list_types(const std::vector<std::string>& typed) {
  std::vector<Named<Type>> types;
  for (const std::string& text : typed) {
    for (const std::string& part : split_list(text)) {
      const std::size_t equals = part.find('=');
      const std::optional<Type> type = builtin_type(part.substr(equals + 1));
      if (!type)
        throw InputError("--type takes a type such as float, half or int, or NAME=TYPE, not '{}'",
                         part);
      set_named(types, {equals == part.npos ? "" : part.substr(0, equals), *type});
    }
  }
  return types;
}

}  // namespace

bool JobRequest::has_flags_for_compiling() const {
  return !compile_commands.empty() || !include_dirs.empty() || !defines.empty() || !flags.empty();
}

std::string JobRequest::settings_text() const {
  std::string text =
      fmt::format("{} {} {} {} {} {}", entry, reference, threads, grid, block, shared_bytes);
  for (const auto* list : {&variables, &parameters, &constraints, &baseline, &amounts, &fills,
                           &comparisons, &types, &defines, &flags}) {
    text += fmt::format("\n{}", fmt::join(*list, " "));
  }
  return text;
}

std::string NamedValues::get_integer() const { return fmt::format("{}", fmt::join(values, ", ")); }

std::vector<NamedValues> parse_assignments(const std::vector<std::string>& typed,
                                           std::string_view flag) {
  std::vector<NamedValues> assignments;
  for (const std::string& text : typed) {
    const std::size_t first = assignments.size();
    for (const std::string& part : split_list(text)) {
      const std::size_t end = part.find_first_not_of(
          "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ");
      if (end > 0 && end != part.npos && part[end] == '=' && part[end + 1] != '=') {
        const std::string name = split_list(part.substr(0, end)).front();
        check_identifier(name, std::string(flag));
        assignments.push_back(
            {name, split_list(part.substr(end + 1)), fmt::format("{} {}", flag, name)});
      } else if (assignments.size() == first) {
        const bool names_field = text.find('.') < text.find('=');
        throw InputError(
            "{} takes NAME=VALUE, not '{}'{}", flag, text,
            names_field ? "; give a struct's numbers as a list, in order: NAME=[1, 2.5]" : "");
      } else {
        assignments.back().values.push_back(part);
      }
    }
  }
  return assignments;
}

void apply(const JobRequest& request, Job& job) {
  if (job.captured) {
    job.source = request.source;
    job.captured->types = list_types(request.types);
  }
  if (!request.entry.empty()) job.entry.emplace(request.entry, "--entry");
  if (!request.reference.empty())
    job.reference = {.entry = TextTemplate(request.reference, "--reference")};
  if (!request.bytes.empty()) job.bytes.emplace(request.bytes, "--bytes");
  if (!request.flops.empty()) job.flops.emplace(request.flops, "--flops");
  if (!request.compile_commands.empty()) add_build_flags(request.compile_commands, job);
  job.include_dirs.insert(job.include_dirs.end(), request.include_dirs.begin(),
                          request.include_dirs.end());
  for (const std::string& define : request.defines) add_flag(job, "-D", define);
  for (const std::string& flag : request.flags) job.flags.emplace_back(flag, "--flag");
  apply_to_launch(request, job.launch);
  apply_to_space(request, job);
  apply_to_arguments(request, job);
}

}  // namespace cutune
