#include "binary/ptx/analysis/dependence.h"

#include <algorithm>
#include <utility>

#include "binary/ptx/analysis/symbolic_values.h"
#include "binary/ptx/passes/extract_symbols.h"

namespace cutune::binary::ptx {
namespace {

using Class = InstructionClass;

bool loads_data(const Operation& operation) {
  if (operation.instruction_class == Class::call) return !operation.callee_index;
  return operation.instruction_class == Class::texture ||
         operation.instruction_class == Class::unknown ||
         (operation.instruction_class == Class::memory && !operation.is_parameter_access());
}

bool is_any_marked(const std::vector<ValueId>& values, const std::vector<bool>& is_marked) {
  return std::ranges::any_of(values, [&](ValueId id) { return is_marked[id]; });
}

/// Lanes choose between or exchange floating-point data there; the result is still data.
bool routes_data(const Operation& operation) {
  const Instruction& instruction = *operation.instruction;
  return operation.instruction_class == Class::warp_collective ||
         (instruction.opcode == "selp" &&
          (instruction.has_modifier("f32") || instruction.has_modifier("f64")));
}

bool accesses_scratch(const Operation& operation, bool is_read) {
  return std::ranges::any_of(operation.accesses, [&](const MemoryAccess& access) {
    const bool is_scratch = access.space == Space::shared || access.space == Space::local ||
                            access.space == Space::generic;
    return is_scratch && access.kind != (is_read ? AccessKind::write : AccessKind::read);
  });
}

std::vector<bool> find_control_values(const KernelGraph& graph) {
  const std::vector<bool> is_shape_dependent = find_shape_dependent_values(graph);
  std::vector<bool> is_control(graph.get_values().size());
  std::vector<ValueId> pending;
  const auto mark = [&](std::optional<ValueId> id) {
    if (id && !is_control[*id]) pending.push_back(*id);
    if (id) is_control[*id] = true;
  };
  const auto mark_inputs = [&](const Operation& operation) {
    for (const ValueId input : operation.inputs) mark(input);
  };
  for (const Operation& operation : graph.get_operations()) {
    const Instruction& instruction = *operation.instruction;
    if (instruction.guard) mark(graph.find_value(operation, *instruction.guard));
    if (operation.is_parameter_access()) continue;
    for (const MemoryAccess& access : operation.accesses) {
      mark(graph.find_value(operation, instruction.operands[access.address_index]));
      for (const auto& index : {access.size_index, access.pitch_index}) {
        if (index) mark(graph.find_value(operation, instruction.operands[*index]));
      }
    }
    if (operation.instruction_class == Class::warp_collective) {
      // All but the value that is exchanged.
      for (std::size_t i = 2; i < instruction.operands.size(); ++i)
        mark(graph.find_value(operation, instruction.operands[i]));
    } else if (operation.accesses.empty() &&
               (operation.instruction_class != Class::arithmetic ||
                is_any_marked(operation.inputs, is_shape_dependent))) {
      mark_inputs(operation);
    }
  }
  for (bool has_marked_scratch = false; !pending.empty();) {
    const ValueId id = pending.back();
    pending.pop_back();
    for (const std::size_t index : graph.get_values()[id].definitions) {
      const Operation& definition = graph.get_operations()[index];
      mark_inputs(definition);
      if (!accesses_scratch(definition, true) || std::exchange(has_marked_scratch, true)) continue;
      for (const Operation& store : graph.get_operations()) {
        if (accesses_scratch(store, false)) mark_inputs(store);
      }
    }
  }
  return is_control;
}

bool is_in_an_initializer(const Module& module, const std::string& name) {
  return std::ranges::any_of(module.items, [&](const Item& item) {
    const auto* variable = std::get_if<Variable>(&item);
    return variable && variable->initializer.contains(name) &&
           find_identifiers(variable->initializer).contains(name);
  });
}

std::string find_float_type(const Instruction& instruction) {
  for (const char* type : {"f32", "f64", "f16", "bf16"}) {
    if (instruction.has_modifier(type) || instruction.has_modifier(std::string(type) + "x2"))
      return type;
  }
  return "";
}

}  // namespace

std::vector<bool> find_data_dependent_values(const KernelGraph& graph) {
  std::vector<bool> is_marked(graph.get_values().size());
  for (const Operation& operation : graph.get_operations()) {
    if (!loads_data(operation)) continue;
    for (const ValueId result : operation.results) is_marked[result] = true;
  }
  propagate_forward(graph, is_marked, [](const Operation&) { return true; });
  return is_marked;
}

std::vector<bool> find_shape_dependent_values(const KernelGraph& graph) {
  const SymbolicValues symbolic = compute_symbolic_values(graph, {}, {});
  LaunchRelation relation;
  relation.fill({.has_same_thread_count = true});
  const std::vector<Operation>& operations = graph.get_operations();
  std::vector<bool> is_marked(graph.get_values().size());
  for (ValueId id = 0; id < is_marked.size(); ++id)
    is_marked[id] = graph.get_values()[id].kind == NamedValue::Kind::special_register;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    if (symbolic.results[index] && !symbolic.results[index]->is_invariant(relation))
      is_marked[operations[index].results.front()] = true;
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    propagate_forward(graph, is_marked, [&](const Operation& operation) {
      const bool has_polynomial =
          symbolic.results[&operation - operations.data()] && !operation.instruction->guard;
      return !has_polynomial && !loads_data(operation) && !routes_data(operation);
    });
    for (std::size_t index = 0; index < operations.size(); ++index) {
      if (!symbolic.results[index] || is_marked[operations[index].results.front()]) continue;
      for (const ValueId term : symbolic.results[index]->opaque_terms) {
        if (is_marked[term]) is_marked[operations[index].results.front()] = has_changed = true;
      }
    }
  }
  return is_marked;
}

std::vector<bool> find_derived_values(const KernelGraph& graph,
                                      const std::vector<ValueId>& sources) {
  std::vector<bool> is_marked(graph.get_values().size());
  for (const ValueId source : sources) is_marked[source] = true;
  propagate_forward(graph, is_marked,
                    [](const Operation& operation) { return !loads_data(operation); });
  return is_marked;
}

std::vector<bool> find_speculative_loads(const KernelGraph& graph) {
  const std::vector<Operation>& operations = graph.get_operations();
  std::vector<ValueId> minima;
  for (const Operation& operation : operations) {
    if (operation.instruction->opcode == "min")
      minima.insert(minima.end(), operation.results.begin(), operation.results.end());
  }
  const std::vector<bool> is_clamped = find_derived_values(graph, minima);
  std::vector<bool> is_speculative;
  is_speculative.reserve(operations.size());
  for (const Operation& load : operations) {
    const auto is_used_in_block = [&](ValueId id) {
      return std::ranges::any_of(graph.get_values()[id].uses, [&](std::size_t use) {
        return operations[use].block_index == load.block_index;
      });
    };
    is_speculative.push_back(load.instruction->opcode == "ld" &&
                             is_any_marked(load.inputs, is_clamped) &&
                             std::ranges::none_of(load.results, is_used_in_block));
  }
  return is_speculative;
}

std::vector<std::string> find_control_parameter_bytes(const KernelGraph& graph) {
  constexpr std::int64_t max_parameter_bytes = 32 << 10;
  std::vector<std::string> masks;
  for (const Variable& parameter : graph.get_functions().front().function->parameters)
    masks.emplace_back(std::min(parameter.get_byte_size().value_or(0), max_parameter_bytes), '\0');
  const std::vector<bool> is_control = find_control_values(graph);
  for (const NamedValue& value : graph.get_values()) {
    if (value.kind != NamedValue::Kind::kernel_parameter) continue;
    std::string& mask = masks[value.parameter_index];
    for (const std::size_t use : value.uses) {
      const Operation& operation = graph.get_operations()[use];
      // Once its address is taken, any of its bytes may be read.
      std::size_t offset = 0;
      std::size_t size = mask.size();
      if (operation.is_parameter_access()) {
        if (!is_any_marked(operation.results, is_control)) continue;
        const MemoryAccess& access = operation.accesses.front();
        offset = operation.instruction->operands[access.address_index].items.front().offset;
        size = access.byte_count;
      }
      for (std::size_t i = offset; i < mask.size() && i - offset < size; ++i) mask[i] = '\xff';
    }
  }
  return masks;
}

std::vector<WrittenVariable> find_written_variables(const KernelGraph& graph) {
  std::vector<WrittenVariable> variables;
  for (const Item& item : graph.get_module().items) {
    const auto* declaration = std::get_if<Variable>(&item);
    if (!declaration || declaration->space != "global") continue;
    const std::vector<NamedValue>& values = graph.get_values();
    const auto value = std::ranges::find(values, declaration, &NamedValue::declaration);
    std::vector<ValueId> sources;
    if (value != values.end()) sources.push_back(value - values.begin());
    const std::vector<bool> is_pointer = find_derived_values(graph, sources);

    bool is_written = is_in_an_initializer(graph.get_module(), declaration->name);
    WrittenVariable variable{declaration};
    for (const Operation& operation : graph.get_operations()) {
      // A store of its address, or an unknown instruction, counts as a write.
      const bool only_reads =
          operation.instruction_class == Class::texture ||
          (operation.accesses.size() == 1 && operation.accesses.front().kind == AccessKind::read);
      if (!loads_data(operation) || only_reads || !is_any_marked(operation.inputs, is_pointer))
        continue;
      is_written = true;
      if (variable.float_type.empty())
        variable.float_type = find_float_type(*operation.instruction);
    }
    if (is_written) variables.push_back(std::move(variable));
  }
  return variables;
}

}  // namespace cutune::binary::ptx
