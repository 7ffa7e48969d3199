#include "emulator/program.h"

#include "binary/ptx/analysis/instruction_effects.h"
#include "binary/ptx/passes/unique_names.h"
#include "binary/ptx/printer.h"
#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

using Kind = Step::Kind;

Step make_trap() {
  return {.execute = [](Warp&, LaneMask) { throw Fault("trap"); }};
}

Step decode_barrier(const Operation& operation) {
  if (operation.has("warp")) return {.kind = Kind::warp_sync, .source = operation[0]};
  const std::size_t operand_count = operation.instruction.operands.size();
  if (operation.has("sync") && operand_count == 1) return {.kind = Kind::block_sync};
  if (!operation.has("red") || operand_count != 3) return {};
  const Slot predicate = operation.symbols.add_register();
  return {.kind = Kind::block_sync,
          .execute = map_lanes(
              [negation = operation.get_negation(2)](Word bits) { return bits ^ negation; },
              predicate, operation[2]),
          .source = predicate,
          .result = operation[0],
          .reduction = operation.has("popc")  ? Step::Reduction::count
                       : operation.has("and") ? Step::Reduction::all
                                              : Step::Reduction::any};
}

/// A plain step with nothing to execute if it is not supported.
Step decode_operation(const Operation& operation) {
  if (operation.is("trap")) return make_trap();
  if (operation.is("exit")) return {.kind = Kind::exit};
  if (operation.is("bar") || operation.is("barrier")) return decode_barrier(operation);
  if (operation.is("nanosleep")) {
    return {Kind::yield, [duration = operation[0]](Warp& warp, LaneMask mask) {
              warp.clock_ns +=
                  static_cast<std::uint32_t>(warp.registers[duration].at(std::countr_zero(mask)));
            }};
  }
  if (Execute execute = decode_warp_collective(operation)) {
    if (!operation.has("sync")) return {.execute = std::move(execute)};
    return {.kind = Kind::warp_sync,
            .execute = std::move(execute),
            .source = operation[operation.instruction.operands.size() - 1]};
  }
  for (const auto decode :
       {decode_move, decode_memory_access, decode_integer_arithmetic, decode_float_arithmetic}) {
    if (Execute execute = decode(operation)) return {.execute = std::move(execute)};
  }
  return {};
}

class Decoder {
 public:
  Decoder(Program& program, const ptx::Module& module, const VariableAddresses& addresses)
      : program_(program), module_(module), symbols_(program, module, addresses) {}

  void decode_kernel(const ptx::Function& kernel) {
    decode_function(kernel);
    program_.entry = functions_.at(kernel.name).entry;
    symbols_.place_dynamic_shared_memory();
  }

 private:
  struct DecodedFunction {
    std::size_t entry = 0;
    Slot return_address = 0;
  };

  /// Null for a call through a pointer or to another module.
  const ptx::Function* find_callee(const ptx::Instruction& call) const {
    const ptx::Function* callee = module_.find_function(ptx::find_callee(call)->text);
    return callee && callee->body ? callee : nullptr;
  }

  void decode_function(ptx::Function function) {
    DecodedFunction& decoded = functions_[function.name];
    ptx::make_names_unique(function);
    for (const ptx::Statement& statement : *function.body) {
      const auto* call = std::get_if<ptx::Instruction>(&statement);
      const ptx::Function* callee = call && call->opcode == "call" ? find_callee(*call) : nullptr;
      if (callee && !functions_.contains(callee->name)) decode_function(*callee);
    }
    symbols_.enter_function(function);
    decoded = {program_.steps.size(), symbols_.add_register()};
    const Step return_step{.kind = function.is_kernel ? Kind::exit : Kind::return_jump,
                           .source = decoded.return_address};
    std::map<std::string, std::size_t> labels;
    std::vector<std::pair<std::size_t, std::string>> branches;
    for (const ptx::Statement& statement : *function.body) {
      if (const auto* label = std::get_if<ptx::Label>(&statement))
        labels[label->name] = program_.steps.size();
      const auto* instruction = std::get_if<ptx::Instruction>(&statement);
      if (!instruction) continue;
      if (instruction->opcode == "bra") {
        branches.emplace_back(program_.steps.size(), instruction->operands.at(0).text);
        add_step({.kind = Kind::jump}, *instruction);
      } else if (instruction->opcode == "call") {
        add_call(*instruction);
      } else {
        add_step(
            instruction->opcode == "ret" ? return_step : decode_operation({*instruction, symbols_}),
            *instruction);
      }
    }
    program_.steps.push_back(return_step);
    for (const auto& [index, label] : branches) program_.steps[index].target = labels.at(label);
  }

  void add_step(Step step, const ptx::Instruction& instruction) {
    if (step.kind == Kind::plain && !step.execute) {
      step.execute = [text = ptx::print_instruction(instruction)](Warp&, LaneMask) {
        throw std::logic_error("the emulator does not support " + text);
      };
    }
    if (instruction.guard) {
      step.guard = symbols_.get_slot(*instruction.guard);
      step.is_guard_negated = instruction.guard->is_negated;
    }
    program_.steps.push_back(std::move(step));
  }

  void add_call(const ptx::Instruction& call) {
    const ptx::Function* callee = find_callee(call);
    const ptx::Operand* target = ptx::find_callee(call);
    if (!callee) return add_step(target->text == "__assertfail" ? make_trap() : Step{}, call);
    const auto add_copy = [&](const ptx::Variable& variable, const ptx::Operand& operand,
                              bool is_result) {
      if (variable.space == "reg") {
        std::pair registers{symbols_.get_register(callee->name, variable.name),
                            symbols_.get_slot(operand)};
        if (is_result) std::swap(registers.first, registers.second);
        return add_step({.execute = map_lanes(std::identity(), registers.first, registers.second)},
                        call);
      }
      const Word formal = symbols_.find_location(callee->name, variable.name).value().address;
      const Word size = variable.get_byte_size().value();
      const auto actual = symbols_.find_location(operand.text);
      add_step(
          {.execute = actual && is_result ? make_local_copy(actual->address, formal, size)
                      : actual            ? make_local_copy(formal, actual->address, size)
                      : is_result ? make_local_load(symbols_.get_slot(operand), formal, size)
                                  : make_local_store(formal, symbols_.get_slot(operand), size)},
          call);
    };
    for (std::size_t i = 0; i < callee->parameters.size(); ++i)
      add_copy(callee->parameters[i], call.operands.back().items.at(i), false);
    const auto [entry, return_address] = functions_.at(callee->name);
    const Word next_index = program_.steps.size() + 1;
    add_step({.kind = Kind::jump,
              .execute = map_lanes([=] { return next_index; }, return_address),
              .target = entry},
             call);
    for (std::size_t i = 0; i < callee->results.size(); ++i)
      add_copy(callee->results[i], call.operands.front().items.at(i), true);
  }

  Program& program_;
  const ptx::Module& module_;
  SymbolTable symbols_;
  std::map<std::string, DecodedFunction> functions_;
};

}  // namespace

Program decode_kernel(const ptx::Module& module, const ptx::Function& kernel,
                      const VariableAddresses& addresses) {
  Program program;
  Decoder(program, module, addresses).decode_kernel(kernel);
  return program;
}

}  // namespace cutune::test::emulator
