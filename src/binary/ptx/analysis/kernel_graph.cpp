#include "binary/ptx/analysis/kernel_graph.h"

#include <algorithm>
#include <stdexcept>

#include "binary/ptx/passes/extract_symbols.h"
#include "binary/ptx/passes/unique_names.h"

namespace cutune::binary::ptx {
namespace {

/// An expression may hide the use of a register.
bool has_named_expression(const Operand& operand) {
  if (operand.kind == Operand::Kind::expression) {
    const SymbolSet names = find_identifiers(operand.text);
    return names.size() > names.count("WARP_SZ");
  }
  return std::ranges::any_of(operand.items, has_named_expression);
}

template <typename Map>
auto find_or_null(const Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

KernelGraph::KernelGraph(Module module, const std::string& kernel_name)
    : module_(std::move(module)) {
  const SymbolSet reached = find_reachable_symbols(module_, {kernel_name});
  // Debugging tables and source lines would only refer to what is removed.
  std::erase_if(module_.items, [&](const Item& item) {
    const auto* directive = std::get_if<Directive>(&item);
    if (directive) return directive->name == "section" || directive->name == "file";
    return !reached.contains(get_name(item));
  });
  for (Item& item : module_.items) {
    if (auto* directive = std::get_if<Directive>(&item); directive && directive->name == "target") {
      directive->text = directive->text.substr(0, directive->text.find(", debug"));
    } else if (const auto* variable = std::get_if<Variable>(&item)) {
      module_declarations_[variable->name] = variable;
    } else if (auto* function = std::get_if<Function>(&item); function && function->body) {
      std::erase_if(*function->body, [](const Statement& statement) {
        const auto* location = std::get_if<Directive>(&statement);
        return location && location->name == "loc";
      });
      make_names_unique(*function);
    }
  }
  const Function* kernel = module_.find_function(kernel_name);
  if (!kernel || !kernel->is_kernel || !kernel->body)
    throw std::invalid_argument("the PTX does not define the kernel " + kernel_name);
  add_function(*kernel);
  for (const Item& item : module_.items) {
    const auto* function = std::get_if<Function>(&item);
    if (function && function->body && !function->is_kernel) add_function(*function);
  }
  for (std::size_t i = 0; i < functions_.size(); ++i) add_operations(i);
}

void KernelGraph::add_function(const Function& function) {
  function_indices_[function.name] = functions_.size();
  functions_.push_back({&function, ControlFlowGraph(*function.body)});
  names_.emplace_back();
  Declarations& declarations = declarations_.emplace_back();
  for (const Variable& variable : function.parameters) declarations[variable.name] = &variable;
  for (const Variable& variable : function.results) declarations[variable.name] = &variable;
  for (const Statement& statement : *function.body) {
    if (const auto* variable = std::get_if<Variable>(&statement))
      declarations[variable->name] = variable;
  }
}

ValueId KernelGraph::intern_name(std::size_t function_index, std::string_view name) {
  using Kind = NamedValue::Kind;
  if (const auto found = names_[function_index].find(name); found != names_[function_index].end())
    return found->second;
  const std::string_view base = remove_selector(name);
  const Declarations& declarations = declarations_[function_index];
  const Variable* declaration = find_or_null(declarations, base);
  if (!declaration) {
    const Variable* range = find_or_null(declarations, remove_register_index(base));
    if (range && range->register_count) declaration = range;
  }
  const bool is_local = declaration != nullptr;
  if (!is_local) declaration = find_or_null(module_declarations_, base);

  NamedValue value{.name = std::string(declaration ? base : name), .declaration = declaration};
  const std::vector<Variable>& parameters = functions_[function_index].function->parameters;
  const auto parameter = std::ranges::find(parameters, value.name, &Variable::name);
  if (!declaration) {
    value.kind = name.starts_with('%') ? Kind::special_register : Kind::other;
  } else if (function_index == 0 && parameter != parameters.end()) {
    value.kind = Kind::kernel_parameter;
    value.parameter_index = parameter - parameters.begin();
  } else if (declaration->space == "reg") {
    value.kind = Kind::virtual_register;
  } else {
    value.kind = declaration->space == "param" ? Kind::call_parameter : Kind::variable;
  }
  Names& scope = is_local ? names_[function_index] : module_names_;
  const auto [entry, is_new] = scope.try_emplace(value.name, values_.size());
  if (is_new) values_.push_back(std::move(value));
  return names_[function_index][std::string(name)] = entry->second;
}

void KernelGraph::link_call(Operation& call) {
  const Operand* target = find_callee(*call.instruction);
  const std::optional<ValueId> value = target ? find_value(call, *target) : std::nullopt;
  if (!value || values_[*value].kind != NamedValue::Kind::other) {
    call.instruction_class = InstructionClass::unknown;
    return;
  }
  const auto callee = function_indices_.find(target->text);
  if (callee == function_indices_.end()) return;
  call.callee_index = callee->second;
  const Function& function = *functions_[callee->second].function;
  for (const Variable& parameter : function.parameters)
    call.results.push_back(intern_name(callee->second, parameter.name));
  for (const Variable& result : function.results)
    call.inputs.push_back(intern_name(callee->second, result.name));
}

void KernelGraph::add_operations(std::size_t function_index) {
  FunctionGraph& graph = functions_[function_index];
  for (const BasicBlock& block : graph.control_flow.get_blocks()) {
    std::vector<std::size_t>& block_operations = graph.block_operations.emplace_back();
    for (const std::size_t statement_index : block.instructions) {
      const auto& instruction = std::get<Instruction>((*graph.function->body)[statement_index]);
      Operation operation{
          &instruction,   classify_instruction(instruction), get_memory_accesses(instruction),
          function_index, graph.block_operations.size() - 1, statement_index};
      if (instruction.guard)
        operation.inputs.push_back(intern_name(function_index, instruction.guard->text));
      const bool defines_first = has_result(instruction) || operation.is_parameter_access();
      for (const Operand& operand : instruction.operands) {
        const bool is_result = defines_first && &operand == &instruction.operands.front();
        for_each_name(operand, [&](const Operand& name) {
          if (name.text == "_") return;
          const ValueId value = intern_name(function_index, name.text);
          (is_result ? operation.results : operation.inputs).push_back(value);
        });
        if (has_named_expression(operand)) operation.instruction_class = InstructionClass::unknown;
      }
      if (operation.instruction_class == InstructionClass::call) link_call(operation);
      const std::size_t index = operations_.size();
      for (const ValueId value : operation.results) values_[value].definitions.push_back(index);
      for (const ValueId value : operation.inputs) values_[value].uses.push_back(index);
      block_operations.push_back(index);
      operations_.push_back(std::move(operation));
    }
  }
}

std::optional<ValueId> KernelGraph::find_value(const Operation& operation,
                                               const Operand& operand) const {
  if (operand.kind == Operand::Kind::address && !operand.items.empty())
    return find_value(operation, operand.items.front());
  const Names& names = names_[operation.function_index];
  const auto found = operand.kind == Operand::Kind::name ? names.find(operand.text) : names.end();
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

std::string KernelGraph::find_unknown_instruction() const {
  const auto found =
      std::ranges::find(operations_, InstructionClass::unknown, &Operation::instruction_class);
  return found == operations_.end() ? "" : found->instruction->get_mnemonic();
}

}  // namespace cutune::binary::ptx
