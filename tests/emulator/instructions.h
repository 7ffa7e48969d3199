// The semantics of instructions that do not change the flow of control. Each `decode_` function
// gives an empty result for an instruction that it does not know.
#pragma once

#include "emulator/symbol_table.h"

namespace cutune::test::emulator {

/// An instruction, with its operands as slots.
struct Operation {
  const ptx::Instruction& instruction;
  SymbolTable& symbols;

  bool is(std::string_view opcode) const { return instruction.opcode == opcode; }
  bool has(std::string_view modifier) const { return instruction.has_modifier(modifier); }
  Slot operator[](std::size_t index) const {
    return symbols.get_slot(instruction.operands.at(index));
  }

  /// The slots of a vector or a pair, or the one of a scalar.
  std::vector<Slot> get_elements(std::size_t index) const {
    std::vector<Slot> elements;
    for (const ptx::Operand& item : instruction.operands.at(index).items)
      elements.push_back(symbols.get_slot(item));
    return elements.empty() ? std::vector{(*this)[index]} : elements;
  }

  /// 1 for `!%p`.
  Word get_negation(std::size_t index) const { return instruction.operands.at(index).is_negated; }

  Type get_type(std::size_t index = 0) const {
    for (const std::string& modifier : instruction.modifiers) {
      if (const std::optional<Type> type = parse_type(modifier); type && index-- == 0) return *type;
    }
    return {};
  }

  /// Its first operand gets `compute` of the next `source_count`.
  template <std::size_t source_count, typename Compute>
  Execute map(Compute compute) const {
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      return map_lanes(compute, (*this)[0], (*this)[index + 1]...);
    }(std::make_index_sequence<source_count>());
  }
};

Execute decode_move(const Operation& operation);  ///< Also conversions and comparisons.
Execute decode_integer_arithmetic(const Operation& operation);
Execute decode_float_arithmetic(const Operation& operation);
Execute decode_memory_access(const Operation& operation);
Execute decode_warp_collective(const Operation& operation);

/// For the arguments and results of calls.
Execute make_local_copy(Word destination, Word source, Word byte_count);
Execute make_local_store(Word destination, Slot source, Word byte_count);
Execute make_local_load(Slot destination, Word source, Word byte_count);

/// `operation` is a modifier of `atom` or `redux`, such as "add".
std::function<Word(Word, Word)> find_reduction(const Operation& operation);

}  // namespace cutune::test::emulator
