// Writes PTX text. ptxas makes the same machine code of it as of the text that was parsed.
#pragma once

#include <string>

#include "binary/ptx/ast.h"

namespace cutune::binary::ptx {

std::string print_operand(const Operand& operand);
std::string print_instruction(const Instruction& instruction);
std::string print_module(const Module& module);

}  // namespace cutune::binary::ptx
