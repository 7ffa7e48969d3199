#include "binary/ptx/lexer.h"

#include <algorithm>
#include <utility>

namespace cutune::binary::ptx {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool is_word_character(char character) {
  return is_digit(character) || (character >= 'a' && character <= 'z') ||
         (character >= 'A' && character <= 'Z') || character == '_' || character == '$';
}

std::size_t get_word_length(std::string_view text, bool includes_suffixes) {
  std::size_t length = 1;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (is_word_character(rest[0]) || (includes_suffixes && rest[0] == '.')) {
      ++length;
    } else if (rest.starts_with("::")) {
      length += 2;
    } else {
      break;
    }
  }
  return length;
}

std::size_t get_number_length(std::string_view text) {
  const std::size_t length = get_word_length(text, true);
  // The `e` of a hexadecimal literal starts no exponent.
  const bool ends_in_exponent = text.find_first_not_of("0123456789.") == length - 1 &&
                                (text[length - 1] == 'e' || text[length - 1] == 'E');
  if (!ends_in_exponent || length == text.size() || (text[length] != '-' && text[length] != '+'))
    return length;
  return length + get_word_length(text.substr(length), false);
}

/// 0 if it does not end on its line.
std::size_t get_string_length(std::string_view text) {
  for (std::size_t i = 1; i < text.size() && text[i] != '\n'; ++i) {
    if (text[i] == '"') return i + 1;
    if (text[i] == '\\') ++i;
  }
  return 0;
}

Token scan_token(std::string_view text) {
  using Kind = Token::Kind;
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  const auto make_token = [&](Kind kind, std::size_t length) {
    return Token{.kind = kind, .text = text.substr(0, length)};
  };
  if (is_digit(first) || (first == '.' && is_digit(second)))
    return make_token(Kind::number, get_number_length(text));
  if (first == '.' && is_word_character(second))
    return make_token(Kind::directive, get_word_length(text, false));
  if (is_word_character(first) || (first == '%' && is_word_character(second)))
    return make_token(Kind::identifier, get_word_length(text, true));
  if (first == '"') return make_token(Kind::string, get_string_length(text));
  return make_token(Kind::punctuator, 1);
}

/// The compilers write the user's path into `.file` without escaping its quotes.
Token scan_file_name(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  const std::size_t last_quote = line.rfind('"');
  return {.kind = Token::Kind::string, .text = line.substr(0, last_quote > 0 ? last_quote + 1 : 0)};
}

}  // namespace

SyntaxError::SyntaxError(std::string_view source, std::string_view position,
                         const std::string& message)
    : std::runtime_error(
          "line " +
          std::to_string(
              1 + std::ranges::count(source.substr(0, position.data() - source.data()), '\n')) +
          " of the PTX: " + message) {}

std::vector<Token> tokenize(std::string_view source) {
  std::vector<Token> tokens;
  bool starts_line = true;
  std::string_view rest = source;
  while (!rest.empty()) {
    if (std::string_view(" \t\r\n\f\v").contains(rest[0])) {
      starts_line |= rest[0] == '\n';
      rest.remove_prefix(1);
    } else if (rest.starts_with("//")) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
    } else if (rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      if (end == npos) throw SyntaxError(source, rest, "a comment has no end");
      rest.remove_prefix(end + 2);
    } else {
      const bool is_file_name =
          rest[0] == '"' && tokens.size() >= 2 && tokens[tokens.size() - 2].is(".file");
      Token token = is_file_name ? scan_file_name(rest) : scan_token(rest);
      if (token.text.empty()) throw SyntaxError(source, rest, "a string has no end");
      token.starts_line = std::exchange(starts_line, false);
      tokens.push_back(token);
      rest.remove_prefix(token.text.size());
    }
  }
  tokens.push_back({.starts_line = true, .text = rest});
  return tokens;
}

}  // namespace cutune::binary::ptx
