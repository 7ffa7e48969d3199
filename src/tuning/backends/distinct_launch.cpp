#include "tuning/backends/distinct_launch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "core/encoding.h"

namespace cutune::tuning {
namespace {

constexpr std::size_t pointer_bytes = sizeof capture::pointer_placeholder;

std::uint64_t read_bits(const std::string& bytes, std::size_t offset = 0) {
  std::uint64_t bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), sizeof bits, offset);
  return bits;
}

/// Returns nullopt if `listed` has a pointer where `recorded` has none.
std::optional<Argument> merge_argument(const Argument& recorded, const std::string& listed) {
  Argument argument{listed};
  for (std::size_t offset = 0; offset + pointer_bytes <= listed.size(); offset += pointer_bytes) {
    if (std::cmp_not_equal(read_bits(listed, offset), capture::pointer_placeholder)) continue;
    const auto slot = std::ranges::find(recorded.slots, offset, &BufferSlot::offset);
    if (slot == recorded.slots.end()) return std::nullopt;
    argument.bytes.replace(offset, pointer_bytes, recorded.bytes, offset, pointer_bytes);
    argument.slots.push_back(*slot);
  }
  return argument;
}

/// Empty for a pointer and for a struct.
std::string describe_argument(const Member& parameter, const std::string& bytes, bool is_unknown) {
  const Type& type = parameter.type;
  if (bytes.size() > pointer_bytes || type.kind == Type::Kind::pointer ||
      std::cmp_equal(read_bits(bytes), capture::pointer_placeholder))
    return "";
  if (is_unknown) return parameter.name + "=any";
  if (type.kind != Type::Kind::scalar)
    return fmt::format("{}={:#x}", parameter.name, read_bits(bytes));
  const Value value = decode(read_bits(bytes), type.scalar);
  if (is_floating(type.scalar)) return fmt::format("{}={:g}", parameter.name, as_number(value, ""));
  return parameter.name + "=" + to_text(value);
}

}  // namespace

ProgramLaunch make_program_launch(const CapturedLaunch& captured, const Runnable& recorded,
                                  const capture::DistinctLaunch& listed) {
  ProgramLaunch launch{{listed.shape.block, listed.shape.grid, "", listed.count}, recorded};
  const std::vector<Argument>& arguments = recorded.launch.arguments;
  LaunchShape& shape = launch.runnable->launch.shape;
  shape.block = listed.shape.block;
  shape.grid = listed.shape.grid;
  if (listed.arguments.empty() && !arguments.empty()) {
    for (const Argument& argument : arguments)
      launch.unknown_bytes.emplace_back(argument.bytes.size(), '\xff');
    return launch;
  }
  shape.shared_bytes = listed.shape.shared_bytes;
  if (volume(listed.shape.cluster) > 0) shape.cluster = listed.shape.cluster;
  launch.unknown_bytes = listed.varying_bytes;
  // Another module may have a kernel of the same name.
  bool is_replayable = std::ranges::equal(listed.arguments, arguments, {}, std::ranges::size,
                                          [](const Argument& it) { return it.bytes.size(); });
  std::vector<std::string> texts;
  for (std::size_t i = 0; is_replayable && i < arguments.size(); ++i) {
    const std::optional<Argument> argument = merge_argument(arguments[i], listed.arguments[i]);
    is_replayable = argument.has_value();
    if (argument) launch.runnable->launch.arguments[i] = *argument;
    const bool is_unknown = !listed.varying_bytes.empty() &&
                            listed.varying_bytes[i].find_first_not_of('\0') != std::string::npos;
    texts.push_back(describe_argument(captured.parameters[i], listed.arguments[i], is_unknown));
  }
  std::erase(texts, "");
  launch.group.arguments = fmt::format("{}", fmt::join(texts, " "));
  if (!is_replayable) launch.runnable.reset();
  return launch;
}

Scope get_launch_variables(const Job& job, const Launch& launch) {
  Scope variables;
  for (std::size_t axis = 0; axis < 3; ++axis)
    variables[fmt::format("threads_{}", "xyz"[axis])] = {get_thread_counts(launch.shape)[axis]};
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const auto& [name, offset, type] = job.captured->parameters[i];
    if (type.kind == Type::Kind::scalar && !is_floating(type.scalar))
      variables[name] = decode(read_bits(launch.arguments[i].bytes), type.scalar);
  }
  return variables;
}

}  // namespace cutune::tuning
