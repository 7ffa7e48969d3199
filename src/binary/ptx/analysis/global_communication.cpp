#include "binary/ptx/analysis/global_communication.h"

#include <algorithm>

#include "binary/ptx/analysis/dependence.h"

namespace cutune::binary::ptx {
namespace {

struct GlobalAccess {
  const Operation* operation;
  AccessKind kind;
  ValueId base;
  std::int64_t offset;
};

std::vector<GlobalAccess> list_global_accesses(const KernelGraph& graph) {
  std::vector<GlobalAccess> accesses;
  for (const Operation& operation : graph.get_operations()) {
    for (const MemoryAccess& access : operation.accesses) {
      if (access.space != Space::global && access.space != Space::generic) continue;
      const Operand& address = operation.instruction->operands[access.address_index];
      if (const std::optional<ValueId> base = graph.find_value(operation, address))
        accesses.push_back({&operation, access.kind, *base, address.items.front().offset});
    }
  }
  return accesses;
}

/// The values that hold each pointer argument, and each variable's address.
std::vector<std::vector<ValueId>> list_pointer_roots(const KernelGraph& graph,
                                                     const std::vector<KernelArgument>& arguments) {
  std::map<std::pair<ValueId, std::int64_t>, std::vector<ValueId>> roots;
  for (ValueId id = 0; id < graph.get_values().size(); ++id) {
    const NamedValue& value = graph.get_values()[id];
    if (value.kind == NamedValue::Kind::variable) roots[{id, 0}] = {id};
    if (value.kind != NamedValue::Kind::kernel_parameter ||
        value.parameter_index >= arguments.size())
      continue;
    const std::string& mask = arguments[value.parameter_index].unknown_bytes;
    for (const std::size_t use : value.uses) {
      const Operation& load = graph.get_operations()[use];
      if (!load.is_parameter_access() || load.accesses.front().byte_count < 8) continue;
      const std::int64_t offset = load.instruction->operands.back().items.front().offset;
      if (mask.find_first_not_of('\0', offset) >= offset + std::size_t{8}) continue;
      std::ranges::copy(load.results, std::back_inserter(roots[{id, offset}]));
    }
  }
  std::vector<std::vector<ValueId>> values;
  values.reserve(roots.size());
  for (auto& [key, root] : roots) values.push_back(std::move(root));
  return values;
}

bool has_same_address(const SymbolicValues& symbolic, const GlobalAccess& a,
                      const GlobalAccess& b) {
  if (a.offset != b.offset) return false;
  const std::optional<SymbolicValue>& first = symbolic.registers[a.base];
  const std::optional<SymbolicValue>& second = symbolic.registers[b.base];
  // Opaque terms have no coefficients, so only the pointer itself may be one.
  return a.base == b.base ||
         (first && second && first->polynomial.get_terms() == second->polynomial.get_terms() &&
          first->opaque_terms.size() == 1 && first->opaque_terms == second->opaque_terms);
}

const Operation* find_foreign_load(const SymbolicValues& symbolic,
                                   const std::vector<GlobalAccess>& accesses) {
  const auto is_read = [](const GlobalAccess& access) { return access.kind == AccessKind::read; };
  if (std::ranges::all_of(accesses, is_read)) return nullptr;
  for (const GlobalAccess& load : accesses) {
    const auto is_own_store = [&](const GlobalAccess& store) {
      return store.kind == AccessKind::write && has_same_address(symbolic, load, store);
    };
    if (is_read(load) && std::ranges::none_of(accesses, is_own_store)) return load.operation;
  }
  return nullptr;
}

}  // namespace

const Operation* find_load_of_foreign_store(const KernelGraph& graph,
                                            const SymbolicValues& symbolic,
                                            const std::vector<KernelArgument>& arguments) {
  const std::vector<GlobalAccess> accesses = list_global_accesses(graph);
  // Through pointers that the kernel loads.
  std::vector<GlobalAccess> rootless = accesses;
  for (const std::vector<ValueId>& root : list_pointer_roots(graph, arguments)) {
    const std::vector<bool> is_derived = find_derived_values(graph, root);
    const auto has_root = [&](const GlobalAccess& access) { return is_derived[access.base]; };
    std::vector<GlobalAccess> rooted;
    std::ranges::copy_if(accesses, std::back_inserter(rooted), has_root);
    if (const Operation* load = find_foreign_load(symbolic, rooted)) return load;
    std::erase_if(rootless, has_root);
  }
  return find_foreign_load(symbolic, rootless);
}

}  // namespace cutune::binary::ptx
