#include "binary/ptx/analysis/pointer_origins.h"

#include <limits>

namespace cutune::binary::ptx {
namespace {

/// A variable's ValueId, or one of the three below.
using Origin = std::size_t;
constexpr Origin undetermined = std::numeric_limits<Origin>::max();
constexpr Origin no_variable = undetermined - 1;
constexpr Origin several = undetermined - 2;

Origin merge_paths(Origin left, Origin right) {
  if (left == undetermined || left == right) return right;
  return right == undetermined ? left : several;
}

Origin add_origins(Origin left, Origin right) {
  if (left == undetermined || right == undetermined) return undetermined;
  if (left == no_variable) return right;
  return right == no_variable ? left : several;
}

Origin evaluate(const KernelGraph& graph, const Operation& operation,
                const std::vector<Origin>& origins) {
  const auto& [guard, opcode, modifiers, operands] = *operation.instruction;
  const auto read = [&](std::size_t index) {
    const auto id =
        index < operands.size() ? graph.find_value(operation, operands[index]) : std::nullopt;
    return id ? origins[*id] : no_variable;
  };
  if (operation.instruction_class == InstructionClass::call) return several;
  if (operation.instruction_class != InstructionClass::arithmetic || opcode == "setp")
    return no_variable;
  if (operation.results.size() == 1) {
    if (opcode == "mov" || opcode == "cvta" || opcode == "cvt") return read(1);
    if (opcode == "add") return add_origins(read(1), read(2));
    if (opcode == "mad") return read(3);
    if (opcode == "selp") return merge_paths(read(1), read(2));
    if (opcode == "sub" && read(2) == no_variable) return read(1);
    if (opcode == "sub" && read(1) == read(2) && read(1) < several) return no_variable;
  }
  for (const ValueId input : operation.inputs) {
    if (origins[input] == undetermined) return undetermined;
    if (origins[input] != no_variable) return several;
  }
  return no_variable;
}

}  // namespace

std::vector<std::optional<ValueId>> find_pointer_origins(const KernelGraph& graph) {
  const std::vector<NamedValue>& values = graph.get_values();
  std::vector<Origin> origins(values.size(), undetermined);
  for (ValueId id = 0; id < values.size(); ++id) {
    if (values[id].kind == NamedValue::Kind::variable) {
      origins[id] = id;
    } else if (values[id].definitions.empty()) {
      origins[id] = no_variable;
    }
  }
  std::vector<std::size_t> pending;
  for (std::size_t index = graph.get_operations().size(); index > 0; --index)
    pending.push_back(index - 1);
  while (!pending.empty()) {
    const Operation& operation = graph.get_operations()[pending.back()];
    pending.pop_back();
    const Origin origin = evaluate(graph, operation, origins);
    for (const ValueId result : operation.results) {
      const Origin merged = merge_paths(origins[result], origin);
      if (merged == origins[result]) continue;
      origins[result] = merged;
      pending.insert(pending.end(), values[result].uses.begin(), values[result].uses.end());
    }
  }
  std::vector<std::optional<ValueId>> variables(values.size());
  for (ValueId id = 0; id < values.size(); ++id) {
    if (origins[id] < several) variables[id] = origins[id];
  }
  return variables;
}

}  // namespace cutune::binary::ptx
