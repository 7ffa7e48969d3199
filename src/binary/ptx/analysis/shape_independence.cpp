#include "binary/ptx/analysis/shape_independence.h"

#include <algorithm>

#include "binary/ptx/analysis/global_communication.h"
#include "binary/ptx/analysis/value_ranges.h"
#include "binary/ptx/printer.h"

namespace cutune::binary::ptx {
namespace {

using Class = InstructionClass;

std::string describe(const Operation& operation, const char* problem) {
  return "`" + print_instruction(*operation.instruction) + "` " + problem;
}

std::int64_t get_thread_count(const LaunchDimensions& launch, std::size_t axis) {
  return launch.block[axis] * launch.grid[axis];
}

LaunchIntervals get_register_ranges(const LaunchDimensions& launch) {
  LaunchIntervals ranges;
  for (std::size_t axis = 0; axis < axis_count; ++axis) {
    const auto set = [&](LaunchRegister name, Interval range) {
      ranges[get_variable_index(name, axis)] = range;
    };
    set(LaunchRegister::tid, {0, launch.block[axis] - 1});
    set(LaunchRegister::ntid, Interval::make_point(launch.block[axis]));
    set(LaunchRegister::ctaid, {0, launch.grid[axis] - 1});
    set(LaunchRegister::nctaid, Interval::make_point(launch.grid[axis]));
  }
  return ranges;
}

bool communicates(const KernelGraph& graph, const Operation& operation) {
  const auto is_used = [&](ValueId id) { return !graph.get_values()[id].uses.empty(); };
  switch (operation.instruction_class) {
    case Class::arithmetic:
    case Class::texture:
    case Class::branch:
    case Class::exit:
    case Class::trap:
    case Class::hint:
      return false;
    case Class::call: {
      const std::string& callee = find_callee(*operation.instruction)->text;
      return !operation.callee_index && callee != "vprintf" && callee != "__assertfail";
    }
    case Class::memory:
      return orders_memory(*operation.instruction) ||
             std::ranges::any_of(operation.accesses, [&](const MemoryAccess& access) {
               return access.space == Space::shared || access.lanes != MemoryAccess::Lanes::all ||
                      (access.kind == AccessKind::atomic &&
                       std::ranges::any_of(operation.results, is_used));
             });
    default:
      return true;
  }
}

/// A shared variable, or a special register such as %laneid or %clock.
bool is_hardware_resource(const NamedValue& value) {
  if (value.kind == NamedValue::Kind::special_register) return !find_launch_variable(value.name);
  return value.declaration && value.declaration->space == "shared";
}

bool has_effect(const Operation& operation) {
  switch (operation.instruction_class) {
    case Class::arithmetic:
    case Class::branch:
    case Class::exit:
    case Class::hint:
    case Class::texture:
      return false;
    default:
      // Even a load may fault.
      return !operation.is_parameter_access();
  }
}

/// Among the threads of `launch` whose global index on `axis` is `first_index` or more.
std::optional<std::string> find_excess_effect(const KernelGraph& graph,
                                              const SymbolicValues& symbolic,
                                              const LaunchDimensions& launch, std::size_t axis,
                                              std::int64_t first_index) {
  LaunchIntervals threads = get_register_ranges(launch);
  for (std::size_t i = 0; i < axis_count; ++i) {
    threads[get_variable_index(LaunchRegister::tid, i)] = {i == axis ? first_index : 0,
                                                           get_thread_count(launch, i) - 1};
  }
  const FunctionGraph& kernel = graph.get_functions().front();
  const std::vector<bool> is_reached = find_reachable_blocks(graph, symbolic, threads);
  for (std::size_t block = 0; block < is_reached.size(); ++block) {
    if (!is_reached[block]) continue;
    for (const std::size_t index : kernel.block_operations[block]) {
      const Operation& operation = graph.get_operations()[index];
      if (has_effect(operation) || kernel.control_flow.get_blocks()[block].is_in_loop)
        return describe(operation, "may run in a thread that only one of the launches has");
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_shape_dependence(const KernelGraph& graph,
                                                 const std::vector<KernelArgument>& arguments,
                                                 const LaunchDimensions& first,
                                                 const LaunchDimensions& second) {
  for (const Operation& operation : graph.get_operations()) {
    if (communicates(graph, operation)) return describe(operation, "involves other threads");
  }
  for (const NamedValue& value : graph.get_values()) {
    if (is_hardware_resource(value)) return "the kernel uses " + value.name;
  }
  LaunchRelation relation;
  for (std::size_t axis = 0; axis < axis_count; ++axis) {
    relation[axis] = {first.block[axis] == second.block[axis],
                      get_thread_count(first, axis) == get_thread_count(second, axis)};
  }
  if (first == second) relation[0].has_same_block = false;

  const SymbolicValues symbolic = compute_symbolic_values(
      graph, arguments, {get_register_ranges(first), get_register_ranges(second)});
  if (const Operation* load = find_load_of_foreign_store(graph, symbolic, arguments))
    return describe(*load, "may read what another thread writes");
  // By induction, a value without a polynomial is invariant if no operation fails this check.
  for (std::size_t index = 0; index < graph.get_operations().size(); ++index) {
    const Operation& operation = graph.get_operations()[index];
    const std::optional<SymbolicValue>& result = symbolic.results[index];
    if (result && (symbolic.registers[operation.results.front()] || result->is_invariant(relation)))
      continue;
    for (const ValueId input : operation.inputs) {
      if (symbolic.registers[input] && !symbolic.registers[input]->is_invariant(relation))
        return describe(operation, "uses a value that depends on the block's shape");
    }
  }
  for (std::size_t axis = 0; axis < axis_count; ++axis) {
    if (relation[axis].has_same_thread_count) continue;
    const bool is_first_larger = get_thread_count(first, axis) > get_thread_count(second, axis);
    auto effect = find_excess_effect(graph, symbolic, is_first_larger ? first : second, axis,
                                     get_thread_count(is_first_larger ? second : first, axis));
    if (effect) return effect;
  }
  return std::nullopt;
}

}  // namespace cutune::binary::ptx
