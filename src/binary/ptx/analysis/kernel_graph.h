// A kernel with the functions that it calls, and the definitions and uses of all their values.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "binary/ptx/analysis/control_flow_graph.h"
#include "binary/ptx/analysis/instruction_effects.h"

namespace cutune::binary::ptx {

using ValueId = std::size_t;

/// Anything that an operand can name.
struct NamedValue {
  enum class Kind : std::uint8_t {
    virtual_register,
    special_register,  ///< `%tid.x`.
    kernel_parameter,
    call_parameter,  ///< An argument or a result of a function.
    variable,        ///< Its address.
    other,           ///< A function, a label or `_`.
  };
  Kind kind = Kind::other;
  std::string name;
  const Variable* declaration = nullptr;
  std::size_t parameter_index = 0;       ///< Of a kernel parameter.
  std::vector<std::size_t> definitions;  ///< Indices of operations.
  std::vector<std::size_t> uses;
};

struct Operation {
  const Instruction* instruction = nullptr;
  InstructionClass instruction_class = InstructionClass::unknown;
  std::vector<MemoryAccess> accesses;
  std::size_t function_index = 0;
  std::size_t block_index = 0;
  std::size_t statement_index = 0;
  /// A call writes the parameters of its target too, and reads its results.
  std::vector<ValueId> results;
  std::vector<ValueId> inputs;  ///< With the guard.
  std::optional<std::size_t> callee_index;

  /// `ld.param` or `st.param`, which only copies a value.
  bool is_parameter_access() const {
    return !accesses.empty() && accesses.front().space == Space::parameter;
  }
};

struct FunctionGraph {
  const Function* function;
  ControlFlowGraph control_flow;
  std::vector<std::vector<std::size_t>> block_operations;
};

class KernelGraph {
 public:
  /// Throws std::invalid_argument if `module` does not define the kernel.
  KernelGraph(Module module, const std::string& kernel_name);
  KernelGraph(const KernelGraph&) = delete;
  KernelGraph& operator=(const KernelGraph&) = delete;

  /// Only what the kernel refers to, and with unique names.
  const Module& get_module() const { return module_; }
  /// The kernel is the first.
  const std::vector<FunctionGraph>& get_functions() const { return functions_; }
  const std::vector<Operation>& get_operations() const { return operations_; }
  const std::vector<NamedValue>& get_values() const { return values_; }

  /// The value that an operand of `operation` names; for an address, its base.
  std::optional<ValueId> find_value(const Operation& operation, const Operand& operand) const;

  /// The first instruction whose effects are not known, as text; empty if there is none.
  std::string find_unknown_instruction() const;

 private:
  using Names = std::map<std::string, ValueId, std::less<>>;
  using Declarations = std::map<std::string_view, const Variable*>;

  void add_function(const Function& function);
  void add_operations(std::size_t function_index);
  void link_call(Operation& call);
  ValueId intern_name(std::size_t function_index, std::string_view name);

  Module module_;
  std::vector<FunctionGraph> functions_;
  std::map<std::string_view, std::size_t> function_indices_;
  std::vector<Operation> operations_;
  std::vector<NamedValue> values_;
  Declarations module_declarations_;
  std::vector<Declarations> declarations_;  ///< By function.
  Names module_names_;
  std::vector<Names> names_;
};

/// Marks all that is computed from the marked values, through the operations that `transfers`
/// accepts. Flow-insensitive: a value with several definitions depends on all of them.
template <typename Transfers>
void propagate_forward(const KernelGraph& graph, std::vector<bool>& is_marked,
                       const Transfers& transfers) {
  std::vector<ValueId> pending;
  for (ValueId value = 0; value < is_marked.size(); ++value) {
    if (is_marked[value]) pending.push_back(value);
  }
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    for (const std::size_t use : graph.get_values()[value].uses) {
      const Operation& operation = graph.get_operations()[use];
      if (!transfers(operation)) continue;
      for (const ValueId result : operation.results) {
        if (!is_marked[result]) pending.push_back(result);
        is_marked[result] = true;
      }
    }
  }
}

}  // namespace cutune::binary::ptx
