// Classifies an occurrence of an identifier in the code as a use or a declaration.
#pragma once

#include <string_view>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

/// The value in a definition.
struct Initializer {
  std::span<const Token> tokens;  ///< The expression, or the aliased type.
  std::string type;               ///< As declared; empty for a macro, an enumerator or an alias.
  bool is_enumerator = false;
  /// An enumerator with no initializer of its own is `offset` more than `tokens`, which are then
  /// those of an earlier enumerator, or empty for 0.
  bool is_implicit = false;
  int offset = 0;

  bool is_same_as(const Initializer& other) const {
    return offset == other.offset &&
           std::ranges::equal(tokens, other.tokens, {}, &Token::text, &Token::text);
  }
};

struct IdentifierOccurrence {
  enum class Kind {
    use,
    constant,  ///< A `const`, `constexpr`, enumerator or type alias.
    variable,  ///< A variable, field or function parameter that is declared or assigned.
  };
  Kind kind = Kind::use;
  Initializer initializer;            ///< For a constant.
  bool looks_like_a_setting = false;  ///< For a variable: set to a number or named like a constant.
};

struct Scoping {
  const Declaration* function;  ///< Null outside functions.
  const Names& outer_constants;
};

/// Classifies the identifier at `index`.
IdentifierOccurrence classify_mention(const Tokens& code, std::size_t index,
                                      const Scoping& scoping);

}  // namespace cutune::compile
