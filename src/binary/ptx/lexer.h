// Splits PTX text into tokens.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::binary::ptx {

class SyntaxError : public std::runtime_error {
 public:
  /// `position` is a part of `source`, and gives the line for the message.
  SyntaxError(std::string_view source, std::string_view position, const std::string& message);
};

struct Token {
  enum class Kind : std::uint8_t {
    identifier,  ///< With its dotted suffixes: `ld.global.L2::64B.f32`, `%tid.x`.
    directive,   ///< `.reg`.
    number,
    string,
    punctuator,  ///< One character.
    end,
  };
  Kind kind = Kind::end;
  bool starts_line = false;
  std::string_view text;  ///< A part of the source.

  bool is(std::string_view expected) const { return text == expected; }
};

/// Without comments, and with one token of kind `end` last. Throws SyntaxError.
std::vector<Token> tokenize(std::string_view source);

}  // namespace cutune::binary::ptx
