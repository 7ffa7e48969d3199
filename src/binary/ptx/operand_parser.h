// Reads the operands of an instruction.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "binary/ptx/ast.h"
#include "binary/ptx/lexer.h"

namespace cutune::binary::ptx {

/// The source text of consecutive tokens, on one line and without comments.
std::string join_tokens(std::span<const Token> tokens);

/// +1 for an opening bracket of any kind, -1 for a closing one, and 0 otherwise.
int get_depth_change(const Token& token);

/// Splits at the commas outside brackets. What it does not recognize becomes an `expression`.
std::vector<Operand> parse_operands(std::span<const Token> tokens);

}  // namespace cutune::binary::ptx
