#include "binary/ptx/passes/instrument.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "binary/ptx/analysis/coverage.h"
#include "binary/ptx/analysis/dependence.h"
#include "binary/ptx/analysis/pointer_origins.h"
#include "binary/ptx/checker_interface.h"
#include "binary/ptx/parser.h"
#include "binary/ptx/passes/extract_symbols.h"
#include "binary/ptx/printer.h"

namespace cutune::binary::ptx {
namespace {

using Class = InstructionClass;

constexpr const char* thread_register = "%cutune_thread";

constexpr std::string_view function_prologue = R"(
  .reg .b64 %cutune_address, %cutune_base, %cutune_extent;
  .reg .b32 %cutune_word, %cutune_size, %cutune_valid, %cutune_iteration;
  .reg .pred %cutune_test, %cutune_guard;
  mov.u32 %cutune_iteration, 0;)";

constexpr std::string_view deadline_check = R"(
  add.u32 %cutune_iteration, %cutune_iteration, 1;
  and.b32 %cutune_word, %cutune_iteration, 255;
  setp.eq.u32 %cutune_test, %cutune_word, 0;
  @%cutune_test call cutune_check_deadline;)";

std::string print_guard(const Instruction& instruction) {
  return instruction.guard ? "@" + print_operand(*instruction.guard) + " " : "";
}

class Instrumenter {
 public:
  Instrumenter(const KernelGraph& graph, InstrumentedModule& output)
      : graph_(graph), output_(output) {
    output.coverage_point_count = coverage_points_.size();
  }

  /// Call it for the functions in their order.
  std::vector<Statement> instrument_body(const FunctionGraph& function) {
    body_.clear();
    emit("{}", function_prologue);
    if (function.function->is_kernel) {
      emit(".local .align 8 .b8 cutune_thread_state[{}]; .reg .b64 {};", thread_state_bytes,
           thread_register);
      emit("cvta.local.u64 {0}, cutune_thread_state; call cutune_begin_thread, ({0});",
           thread_register);
    }
    for (const Statement& statement : *function.function->body) {
      if (std::holds_alternative<Instruction>(statement)) {
        emit_coverage_marks();
        emit_operation(graph_.get_operations()[next_operation_], function);
        ++next_operation_;
      } else {
        body_.push_back(statement);
      }
    }
    return std::move(body_);
  }

 private:
  template <typename... Arguments>
  void emit(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    for (Statement& statement :
         parse_statements(fmt::format(format, std::forward<Arguments>(arguments)...)))
      body_.push_back(std::move(statement));
  }

  void emit_coverage_marks() {
    for (; next_point_ < coverage_points_.size() &&
           coverage_points_[next_point_].operation_index == next_operation_;
         ++next_point_) {
      // Loads hit L1, while stores to one address from every warp would be serialized.
      emit("ld.global.u8 %cutune_word, [{}+{}];", coverage_variable, next_point_);
      if (const std::optional<bool> value = coverage_points_[next_point_].selecting_predicate) {
        Operand predicate = graph_.get_operations()[next_operation_].instruction->operands[3];
        predicate.is_negated = predicate.is_negated == *value;
        emit("setp.eq.and.u32 %cutune_test, %cutune_word, 0, {};", print_operand(predicate));
      } else {
        emit("setp.eq.u32 %cutune_test, %cutune_word, 0;");
      }
      emit("@%cutune_test st.global.u8 [{}+{}], 1;", coverage_variable, next_point_);
    }
  }

  void emit_operation(const Operation& operation, const FunctionGraph& function) {
    const Instruction& instruction = *operation.instruction;
    const Class kind = operation.instruction_class;
    output_.has_fences |=
        is_fence(instruction) && !instruction.has_modifier("shared") && kind != Class::hint;
    if (kind == Class::memory && !operation.is_parameter_access()) return emit_access(operation);
    if (kind == Class::call || kind == Class::trap) return emit_call(operation);
    if (kind == Class::branch) {
      // Every loop has an edge that goes back in the text.
      const auto& successors = function.control_flow.get_blocks()[operation.block_index].successors;
      if (!successors.empty() && std::ranges::min(successors) <= operation.block_index)
        emit("{}", deadline_check);
    }
    body_.emplace_back(instruction);
    if (kind != Class::block_barrier && kind != Class::partial_barrier &&
        kind != Class::warp_collective)
      return;
    const BarrierScope scope = kind == Class::block_barrier     ? BarrierScope::block
                               : kind == Class::partial_barrier ? BarrierScope::part_of_block
                                                                : BarrierScope::warp;
    emit("{}call cutune_count_barrier, ({}, {});", print_guard(instruction), thread_register,
         static_cast<unsigned>(scope));
  }

  void emit_call(const Operation& operation) {
    Instruction call = *operation.instruction;
    const std::string callee = call.opcode == "trap" ? "__assertfail" : find_callee(call)->text;
    output_.uses_heap |= callee == "malloc" || callee == "__nv_aligned_device_malloc_impl";
    if (callee == "__assertfail") {
      output_.has_data_dependent_addresses = true;
      emit("{}call cutune_report_trap;", print_guard(call));
      return;
    }
    if (operation.callee_index) {
      if (call.operands.back().kind != Operand::Kind::list)
        call.operands.push_back({.kind = Operand::Kind::list});
      call.operands.back().items.push_back({.text = thread_register});
    }
    body_.emplace_back(std::move(call));
  }

  const Variable* find_declaration(const Operation& operation, const Operand& operand) const {
    const std::optional<ValueId> id = graph_.find_value(operation, operand);
    return id ? graph_.get_values()[*id].declaration : nullptr;
  }

  /// Leaves the generic address in %cutune_address.
  void emit_address(const Operation& operation, const MemoryAccess& access) {
    const std::vector<Operand>& operands = operation.instruction->operands;
    const Operand& base = operands[access.address_index].items.front();
    const Variable* declaration = find_declaration(operation, base);
    const bool is_register = declaration && declaration->space == "reg";
    if (is_register && get_type_size(declaration->get_type()) == 4) {
      emit("add.s32 %cutune_word, {}, {}; cvt.u64.u32 %cutune_address, %cutune_word;", base.text,
           base.offset);
    } else {
      emit("mov.b64 %cutune_address, {}; add.s64 %cutune_address, %cutune_address, {};", base.text,
           base.offset);
    }
    if (access.lanes == MemoryAccess::Lanes::rows_from_base) {
      const std::string pitch = access.pitch_index
                                    ? print_operand(operands[*access.pitch_index])
                                    : std::to_string(access.byte_count / access.element_size);
      emit("mov.u32 %cutune_word, %laneid; mul.lo.u32 %cutune_word, %cutune_word, {};", pitch);
      emit("mad.wide.u32 %cutune_address, %cutune_word, {}, %cutune_address;", access.element_size);
    }
    const std::string_view space =
        declaration && !is_register ? declaration->space : get_space_name(access.space);
    if (!space.empty()) emit("cvta.{}.u64 %cutune_address, %cutune_address;", space);
  }

  /// Leaves the variable's bounds in %cutune_base and %cutune_extent.
  void emit_bounds(const Variable* variable) {
    const std::optional<std::int64_t> size = variable ? variable->get_byte_size() : std::nullopt;
    const bool is_dynamic =
        variable && variable->space == "shared" && variable->linkage == "extern";
    if (!is_dynamic && !size) return emit("mov.b64 %cutune_base, 0; mov.b64 %cutune_extent, 0;");
    emit("cvta.{}.u64 %cutune_base, {};", variable->space, variable->name);
    if (!is_dynamic) return emit("mov.b64 %cutune_extent, {};", *size);
    emit("mov.u32 %cutune_word, %dynamic_smem_size; cvt.u64.u32 %cutune_extent, %cutune_word;");
  }

  void emit_size(const Operation& operation, const MemoryAccess& access) {
    if (!access.size_index) return emit("mov.u32 %cutune_size, {};", access.byte_count);
    const Operand& size = operation.instruction->operands[*access.size_index];
    const Variable* declaration = find_declaration(operation, size);
    if (declaration && declaration->get_type() == "pred") {
      emit("selp.u32 %cutune_size, 0, {}, {};", access.byte_count, print_operand(size));
    } else {
      emit("mov.b32 %cutune_size, {};", print_operand(size));
    }
  }

  /// Adds the site, and gives the variable that it accesses.
  const Variable* add_site(const Operation& operation, const MemoryAccess& access) {
    const std::optional<ValueId> address =
        graph_.find_value(operation, operation.instruction->operands[access.address_index]);
    const Variable* variable = address && origins_[*address]
                                   ? graph_.get_values()[*origins_[*address]].declaration
                                   : nullptr;
    output_.site_variables.push_back(variable ? variable->name : "");
    output_.has_data_dependent_addresses |= address && is_data_dependent_[*address];
    for (auto [space, min_bytes] : {std::pair{Space::shared, &output_.min_shared_access_bytes},
                                    std::pair{Space::global, &output_.min_global_access_bytes}}) {
      if (access.space == space || access.space == Space::generic)
        *min_bytes = std::min(*min_bytes, access.alignment);
    }
    return variable;
  }

  void emit_access(const Operation& operation) {
    Instruction instruction = *operation.instruction;
    const bool is_collective = operation.accesses.front().lanes != MemoryAccess::Lanes::all;
    emit("mov.pred %cutune_guard, 1;");
    if (instruction.guard)
      emit("setp.eq.and.u32 %cutune_guard, 0, 0, {};", print_operand(*instruction.guard));
    for (const MemoryAccess& access : operation.accesses) {
      emit_address(operation, access);
      emit_bounds(add_site(operation, access));
      emit_size(operation, access);
      if (is_collective) {
        emit("mov.u32 %cutune_word, %laneid;");
        emit("setp.ge.u32 %cutune_test, %cutune_word, {}; @%cutune_test mov.u32 %cutune_size, 0;",
             access.row_count);
      }
      const AccessDescriptor descriptor{static_cast<unsigned>(output_.site_variables.size() - 1),
                                        access.kind, static_cast<unsigned>(access.alignment),
                                        is_speculative_[next_operation_]};
      emit(
          "mov.u32 %cutune_valid, 0; {}call (%cutune_valid), cutune_check_access, ({}, "
          "%cutune_address, %cutune_size, {}, %cutune_base, %cutune_extent);"
          "setp.ne.and.u32 %cutune_guard, %cutune_valid, 0, %cutune_guard;",
          print_guard(instruction), thread_register, descriptor.pack());
    }
    // All lanes of the warp must skip such an instruction, or none.
    if (is_collective) emit("vote.sync.all.pred %cutune_guard, %cutune_guard, 0xffffffff;");
    instruction.guard = Operand{.text = "%cutune_guard"};
    body_.emplace_back(std::move(instruction));
    if (is_collective) {
      emit("call cutune_count_barrier, ({}, {});", thread_register,
           static_cast<unsigned>(BarrierScope::warp));
    }
  }

  const KernelGraph& graph_;
  InstrumentedModule& output_;
  const std::vector<CoveragePoint> coverage_points_ = list_coverage_points(graph_);
  const std::vector<std::optional<ValueId>> origins_ = find_pointer_origins(graph_);
  const std::vector<bool> is_data_dependent_ = find_data_dependent_values(graph_);
  const std::vector<bool> is_speculative_ = find_speculative_loads(graph_);
  std::size_t next_operation_ = 0;
  std::size_t next_point_ = 0;
  std::vector<Statement> body_;
};

/// The checker needs PTX 8.0 and sm_75.
Directive raise_header_directive(Directive directive) {
  if (directive.name == "version" && std::strtod(directive.text.c_str(), nullptr) < 8)
    directive.text = "8.0";
  if (directive.name == "target" && directive.text.starts_with("sm_") &&
      std::strtol(directive.text.c_str() + 3, nullptr, 10) < 75)
    directive.text = "sm_75";
  return directive;
}

}  // namespace

InstrumentedModule instrument_kernel(const KernelGraph& graph, const Module& checker) {
  InstrumentedModule output;
  std::map<std::string_view, std::vector<Statement>> bodies;
  Instrumenter instrumenter(graph, output);
  for (const FunctionGraph& function : graph.get_functions())
    bodies[function.function->name] = instrumenter.instrument_body(function);

  std::vector<Item>& items = output.module.items;
  const std::vector<Item>& original_items = graph.get_module().items;
  const auto header_end = std::ranges::find_if(
      original_items, [](const Item& item) { return !std::holds_alternative<Directive>(item); });
  for (auto item = original_items.begin(); item != header_end; ++item)
    items.emplace_back(raise_header_directive(std::get<Directive>(*item)));
  for (const Item& item : checker.items) {
    if (!std::holds_alternative<Directive>(item)) items.push_back(item);
  }
  items.emplace_back(Variable{.space = "global",
                              .attributes = {"b8"},
                              .name = coverage_variable,
                              .dimensions = {std::to_string(output.coverage_point_count + 1)}});
  for (auto item = header_end; item != original_items.end(); ++item) {
    auto* function = std::get_if<Function>(&items.emplace_back(*item));
    if (!function || !bodies.contains(function->name)) continue;
    if (function->body) function->body = std::move(bodies[function->name]);
    if (!function->is_kernel)
      function->parameters.push_back(
          {.space = "reg", .attributes = {"b64"}, .name = thread_register});
    // The checks need more registers than the kernel was tuned to have.
    std::erase_if(function->directives, [](const Directive& directive) {
      return directive.name == "minnctapersm" || directive.name == "maxnreg";
    });
  }
  SymbolSet variables;
  for (const Item& item : items) {
    const auto* variable = std::get_if<Variable>(&item);
    if (variable && variable->space != "shared") variables.insert(variable->name);
  }
  export_symbols(output.module, variables);
  return output;
}

}  // namespace cutune::binary::ptx
