// Reads PTX text.
#pragma once

#include <string_view>

#include "binary/ptx/ast.h"
#include "binary/ptx/lexer.h"

namespace cutune::binary::ptx {

/// Checks the syntax only: types and names are left to ptxas. Throws SyntaxError.
Module parse_module(std::string_view source);

/// Reads the statements of a function's body, without its braces. Throws SyntaxError.
std::vector<Statement> parse_statements(std::string_view source);

}  // namespace cutune::binary::ptx
