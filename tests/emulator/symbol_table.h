// Gives each register, constant and variable of a kernel its slot or address.
#pragma once

#include "emulator/program.h"

namespace cutune::test::emulator {

enum class Space : std::uint8_t { generic, global, shared, local };

class SymbolTable {
 public:
  struct Location {
    Space space;
    Word address;
  };

  SymbolTable(Program& program, const ptx::Module& module, const VariableAddresses& addresses);

  /// Names are then those of `function`.
  void enter_function(const ptx::Function& function);
  /// Call it after the last function, since dynamic shared memory follows all static arrays.
  void place_dynamic_shared_memory();

  Slot add_register();
  Slot get_constant(Word value);
  /// Of a register, of a literal, or of a variable's address within its space.
  Slot get_slot(const ptx::Operand& operand);
  Slot get_register(const std::string& function_name, const std::string& name);
  /// Nothing for a register.
  std::optional<Location> find_location(const std::string& function_name, const std::string& name);
  std::optional<Location> find_location(const std::string& name);

 private:
  void declare(const std::string& key, const ptx::Variable& variable);

  Program& program_;
  const ptx::Module& module_;
  std::string function_name_;
  std::map<std::string, Location> locations_;  ///< A function's own are "function/name".
  std::map<std::string, Slot> registers_;
  std::map<Word, Slot> constants_;
  std::vector<Slot> dynamic_shared_addresses_;
};

/// The bits of an integer literal, or of a float's such as 0f3F800000.
Word parse_literal(std::string_view text);

}  // namespace cutune::test::emulator
