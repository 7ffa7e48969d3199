#include "binary/ptx/analysis/coverage.h"

#include <algorithm>
#include <set>

#include "binary/ptx/analysis/dependence.h"
#include "binary/ptx/analysis/pointer_origins.h"
#include "binary/ptx/analysis/symbolic_values.h"
#include "binary/ptx/printer.h"

namespace cutune::binary::ptx {
namespace {

using Class = InstructionClass;
/// A function's index and a block's.
using BlockId = std::pair<std::size_t, std::size_t>;

bool is_collective(const Operation& operation) {
  const Class kind = operation.instruction_class;
  return kind == Class::block_barrier || kind == Class::partial_barrier ||
         kind == Class::warp_collective;
}

class CoverageCheck {
 public:
  CoverageCheck(const KernelGraph& graph, std::set<BlockId> executed_blocks)
      : graph_(graph), executed_blocks_(std::move(executed_blocks)) {
    std::vector<ValueId> parameters;
    for (ValueId id = 0; id < graph.get_values().size(); ++id) {
      if (graph.get_values()[id].kind == NamedValue::Kind::kernel_parameter)
        parameters.push_back(id);
    }
    is_argument_dependent_ = find_derived_values(graph, parameters);
    for (const Operation& operation : graph.get_operations()) {
      const bool loads_pointer =
          operation.is_parameter_access() && operation.accesses.front().byte_count >= 8 &&
          !operation.inputs.empty() && std::ranges::count(parameters, operation.inputs.back()) > 0;
      if (loads_pointer) {
        const std::string name = print_operand(operation.instruction->operands.back());
        pointer_arguments_.emplace_back(name, find_derived_values(graph, operation.results));
      }
    }
    for (const Operation& operation : graph.get_operations()) {
      if (executed_blocks_.contains({operation.function_index, operation.block_index}))
        executed_effects_.merge(list_effects(operation));
    }
  }

  std::optional<std::string> run() const {
    // Each block is looked at once for each kind of branch.
    std::set<BlockId> behind_data;
    std::set<BlockId> behind_arguments;
    for (const auto& [function_index, block] : executed_blocks_) {
      const FunctionGraph& function = graph_.get_functions()[function_index];
      const Operation& branch = graph_.get_operations()[function.block_operations[block].back()];
      if (branch.instruction_class != Class::branch && branch.instruction_class != Class::exit)
        continue;
      const bool is_on_data = is_any_input_marked(branch, is_data_dependent_);
      if (!is_on_data && !is_any_input_marked(branch, is_argument_dependent_)) continue;
      const bool is_strict = is_on_data && !tests_trip_count(branch);
      const Operation* found = find_behind({function_index, block}, is_strict,
                                           is_strict ? behind_data : behind_arguments);
      if (!found) continue;
      return "`" + print_instruction(*found->instruction) + "`, behind a branch on " +
             (is_on_data ? "loaded data" : "the kernel's arguments");
    }
    return std::nullopt;
  }

 private:
  static bool is_any_input_marked(const Operation& operation, const std::vector<bool>& is_marked) {
    return std::ranges::any_of(operation.inputs, [&](ValueId id) { return is_marked[id]; });
  }

  /// Whether it compares an integer that is made of both loaded data and the thread's position, as
  /// the bound of a loop over a sparse row is. What it skips is then a copy of the loop's body.
  bool tests_trip_count(const Operation& branch) const {
    return std::ranges::any_of(branch.inputs, [&](ValueId predicate) {
      return std::ranges::any_of(
          graph_.get_values()[predicate].definitions, [&](std::size_t index) {
            const Operation& test = graph_.get_operations()[index];
            const Instruction& instruction = *test.instruction;
            return instruction.opcode == "setp" && !instruction.modifiers.back().starts_with('f') &&
                   std::ranges::any_of(test.inputs, [&](ValueId id) {
                     return is_data_dependent_[id] && is_shape_dependent_[id];
                   });
          });
    });
  }

  /// What it does to which variable or pointer argument, in a form that copies of it share.
  std::set<std::string> list_effects(const Operation& operation) const {
    std::set<std::string> effects;
    if (is_collective(operation)) effects.insert(operation.instruction->opcode);
    for (const MemoryAccess& access : operation.accesses) {
      if (access.space == Space::local || access.space == Space::parameter) continue;
      const std::string kind = std::to_string(static_cast<int>(access.kind));
      const auto address =
          graph_.find_value(operation, operation.instruction->operands[access.address_index]);
      const std::size_t known_count = effects.size();
      if (address && origins_[*address]) {
        const NamedValue& variable = graph_.get_values()[*origins_[*address]];
        // The slow paths of the math library read their own tables.
        if (!variable.name.starts_with("__cudart")) effects.insert(kind + variable.name);
        continue;
      }
      for (const auto& [name, is_derived] : pointer_arguments_) {
        if (address && is_derived[*address]) effects.insert(kind + name);
      }
      if (effects.size() == known_count) effects.insert(kind);
    }
    return effects;
  }

  bool is_shape_dependent(const Operation& operation) const {
    const auto is_shared = [](const MemoryAccess& access) { return access.space == Space::shared; };
    // A step towards the global index is judged by what uses it.
    if (symbolic_.results[&operation - graph_.get_operations().data()]) {
      const ValueId result = operation.results.front();
      return is_shape_dependent_[result] && !symbolic_.registers[result];
    }
    return is_collective(operation) || std::ranges::any_of(operation.accesses, is_shared) ||
           is_any_input_marked(operation, is_shape_dependent_);
  }

  bool lacks_counterpart(const Operation& operation) const {
    const std::set<std::string> effects = list_effects(operation);
    return !effects.empty() && std::ranges::none_of(effects, [&](const std::string& effect) {
      return executed_effects_.contains(effect);
    });
  }

  /// Searches the unexecuted blocks that follow `start`. Unless `is_strict`, a copy of executed
  /// code does not count.
  const Operation* find_behind(BlockId start, bool is_strict, std::set<BlockId>& visited) const {
    std::vector<BlockId> pending;
    const auto add = [&](BlockId block) {
      if (!executed_blocks_.contains(block) && visited.insert(block).second)
        pending.push_back(block);
    };
    const auto add_successors = [&](BlockId block) {
      const ControlFlowGraph& flow = graph_.get_functions()[block.first].control_flow;
      for (const std::size_t next : flow.get_blocks()[block.second].successors)
        add({block.first, next});
    };
    for (add_successors(start); !pending.empty();) {
      const BlockId block = pending.back();
      pending.pop_back();
      for (const std::size_t index :
           graph_.get_functions()[block.first].block_operations[block.second]) {
        const Operation& operation = graph_.get_operations()[index];
        if (is_shape_dependent(operation) && (is_strict || lacks_counterpart(operation)))
          return &operation;
        if (operation.callee_index) add({*operation.callee_index, 0});
      }
      add_successors(block);
    }
    return nullptr;
  }

  const KernelGraph& graph_;
  const std::set<BlockId> executed_blocks_;
  const SymbolicValues symbolic_ = compute_symbolic_values(graph_, {}, {});
  const std::vector<bool> is_data_dependent_ = find_data_dependent_values(graph_);
  const std::vector<bool> is_shape_dependent_ = find_shape_dependent_values(graph_);
  const std::vector<std::optional<ValueId>> origins_ = find_pointer_origins(graph_);
  std::vector<bool> is_argument_dependent_;
  /// Each 8-byte argument, and the values that are derived from it.
  std::vector<std::pair<std::string, std::vector<bool>>> pointer_arguments_;
  std::set<std::string> executed_effects_;
};

}  // namespace

std::vector<CoveragePoint> list_coverage_points(const KernelGraph& graph) {
  const std::vector<bool> is_data_dependent = find_data_dependent_values(graph);
  const std::vector<bool> is_shape_dependent = find_shape_dependent_values(graph);
  std::vector<CoveragePoint> points;
  for (std::size_t index = 0; index < graph.get_operations().size(); ++index) {
    const Operation& operation = graph.get_operations()[index];
    const FunctionGraph& function = graph.get_functions()[operation.function_index];
    if (function.block_operations[operation.block_index].front() == index)
      points.push_back({index});
    const std::vector<Operand>& operands = operation.instruction->operands;
    if (operation.instruction->opcode != "selp" || operands.size() != 4) continue;
    const auto is_marked = [&](std::size_t operand, const std::vector<bool>& marks) {
      const std::optional<ValueId> id = graph.find_value(operation, operands[operand]);
      return id && marks[*id];
    };
    if (!is_marked(3, is_data_dependent)) continue;
    if (is_marked(1, is_shape_dependent)) points.push_back({index, true});
    if (is_marked(2, is_shape_dependent)) points.push_back({index, false});
  }
  return points;
}

std::optional<std::string> find_unexecuted_shape_dependent_code(const KernelGraph& graph,
                                                                std::string_view is_executed) {
  const std::vector<CoveragePoint> points = list_coverage_points(graph);
  std::set<BlockId> executed_blocks;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Operation& operation = graph.get_operations()[points[i].operation_index];
    const BlockId block{operation.function_index, operation.block_index};
    if (is_executed.at(i) != 0) {
      executed_blocks.insert(block);
    } else if (points[i].selecting_predicate && executed_blocks.contains(block)) {
      return "an operand of `" + print_instruction(*operation.instruction) +
             "`, which loaded data selects";
    }
  }
  return CoverageCheck(graph, std::move(executed_blocks)).run();
}

}  // namespace cutune::binary::ptx
