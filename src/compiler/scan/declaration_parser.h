// The declarations of one file, as far as its tokens show them without preprocessing.
#pragma once

#include <string>
#include <vector>

#include "compiler/scan/tokens.h"

namespace cutune::compile {

/// Positions are token indexes.
struct Declaration {
  enum class Kind { function, record, other };
  Kind kind = Kind::other;
  std::string scope;  ///< Enclosing namespaces, such as "a::b::".
  bool is_member = false;
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t name = 0;        ///< Of a function or a record.
  std::size_t parameters = 0;  ///< The `(` of a function.

  std::span<const Token> tokens(const Tokens& code) const { return code.between(first, last + 1); }
  /// Returns the tokens before a function's name.
  std::span<const Token> specifiers(const Tokens& code) const { return code.between(first, name); }
};

/// Returns the declarations in namespaces and records, but not those in function bodies.
std::vector<Declaration> parse_declarations(const Tokens& code);

/// For each item of the parameter list that opens at `open`, with `(` or `<`: the index of the name
/// that it declares, or `code.size()` if it has none.
std::vector<std::size_t> parameter_names(const Tokens& code, std::size_t open);

/// Whether `token` is reserved by C++ or CUDA, and so not a user-defined identifier.
bool is_keyword(const Token& token);

inline bool is_name(const Token& token) { return token.is_word() && !is_keyword(token); }

}  // namespace cutune::compile
