#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/value.h"

namespace cutune::language {

struct Token {
  /// Keywords are symbols. A name may have dots, as `math.ceil` has.
  enum class Kind : std::uint8_t { literal, name, symbol, end };

  Kind kind;
  std::string_view text;
  std::size_t position;
  Value value;
};

/// The tokens point into `text`, and the last has kind `end`. Throws EvaluationError.
std::vector<Token> tokenize(std::string_view text);

}  // namespace cutune::language
