#include "space/expr/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "core/evaluation_error.h"

namespace cutune::language {
namespace {

constexpr auto keywords =
    std::to_array<std::string_view>({"and", "or", "not", "in", "if", "else", "for"});

struct Symbol {
  std::string_view text;
  /// What to write instead, for a symbol that is not part of the language.
  std::string_view advice;
};

constexpr std::string_view use_straight_quotes = "Write a straight quote: ' or \".";
constexpr std::string_view use_plain_minus = "Write a plain minus: -.";

/// Each symbol precedes its prefixes.
constexpr auto symbols = std::to_array<Symbol>({
    {"**"},
    {"//"},
    {"<<"},
    {">>"},
    {"<="},
    {">="},
    {"=="},
    {"!="},
    {"&&", "Write 'and'."},
    {"||", "Write 'or'."},
    {"=<", "Write '<='."},
    {"=>", "Write '>='."},
    {"+"},
    {"-"},
    {"*"},
    {"/"},
    {"%"},
    {"&"},
    {"|"},
    {"^"},
    {"~"},
    {"<"},
    {">"},
    {"("},
    {")"},
    {"["},
    {"]"},
    {","},
    {"!", "Write 'not'."},
    {"=", "Write '==' to compare."},
    {"?", "Write 'a if condition else b'."},
    {":", "There are no slices or lambdas. Write a comprehension."},
    {"{", "Write a list: [1, 2]."},
    {"\u2018", use_straight_quotes},
    {"\u2019", use_straight_quotes},
    {"\u201C", use_straight_quotes},
    {"\u201D", use_straight_quotes},
    {"\u2212", use_plain_minus},
    {"\u2013", use_plain_minus},
    {"\u2014", use_plain_minus},
    {"\u00D7", "Write '*'."},
    {"\u2264", "Write '<='."},
    {"\u2265", "Write '>='."},
    {"\u2260", "Write '!='."},
    {"\u00A0", "It is a no-break space. Write a plain one."},
});

bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

int get_radix(std::string_view number) {
  if (number.size() < 2 || number[0] != '0') return 10;
  switch (std::tolower(static_cast<unsigned char>(number[1]))) {
    case 'x':
      return 16;
    case 'o':
      return 8;
    case 'b':
      return 2;
    default:
      return 10;
  }
}

/// Returns nullopt if `text` is not a numeric literal.
std::optional<Value> make_number(std::string_view text) {
  const int base = get_radix(text);
  const auto digit_at = [&](std::size_t k) {
    if (k >= text.size()) return false;
    return base == 10 ? is_digit(text[k]) : std::isalnum(static_cast<unsigned char>(text[k])) != 0;
  };
  std::string digits;
  for (std::size_t k = base == 10 ? 0 : 2; k < text.size(); ++k) {
    if (text[k] != '_' || !digit_at(k - 1) || !digit_at(k + 1)) digits += text[k];
  }
  const char* end = digits.data() + digits.size();
  const bool is_float = base == 10 && digits.find_first_of(".eE") != std::string::npos;
  double real = 0;
  std::int64_t whole = 0;
  const auto [stop, error] = is_float ? std::from_chars(digits.data(), end, real)
                                      : std::from_chars(digits.data(), end, whole, base);
  if (stop != end || error == std::errc::invalid_argument) return std::nullopt;
  if (error != std::errc{}) {
    throw EvaluationError{is_float ? "This number does not fit in a float."
                                   : "This number does not fit in a 64-bit integer."};
  }
  if (is_float) return Value{real};
  if (base == 10 && whole != 0 && text[0] == '0') {
    throw EvaluationError{fmt::format("An int must not start with 0. Write '{}'.", whole)};
  }
  return Value{whole};
}

Token read_number(std::string_view rest) {
  const auto is_exponent_sign = [&](std::size_t k) {
    return (rest[k] == '+' || rest[k] == '-') && (rest[k - 1] == 'e' || rest[k - 1] == 'E') &&
           get_radix(rest) == 10;
  };
  std::size_t length = 1;
  while (length < rest.size() &&
         (is_word_letter(rest[length]) || rest[length] == '.' || is_exponent_sign(length))) {
    ++length;
  }
  const std::string_view text = rest.substr(0, length);
  if (std::optional<Value> number = make_number(text)) {
    return {.kind = Token::Kind::literal, .text = text, .value = std::move(*number)};
  }
  const std::string_view bare = text.substr(0, text.find_last_not_of("fFuUlL") + 1);
  if (make_number(bare))
    throw EvaluationError{fmt::format("Numbers take no suffix. Write '{}'.", bare)};
  throw EvaluationError{"This is not a valid number."};
}

char unescape(char letter) {
  if (letter == 'n') return '\n';
  if (letter == 't') return '\t';
  if (letter == '\\' || letter == '\'' || letter == '"') return letter;
  throw EvaluationError{R"(This string has an unknown escape. There are \\, \', \", \n and \t.)"};
}

Token read_string(std::string_view rest) {
  std::string content;
  for (std::size_t k = 1; k < rest.size(); ++k) {
    if (rest[k] == rest[0]) {
      return {.kind = Token::Kind::literal, .text = rest.substr(0, k + 1), .value = {content}};
    }
    const bool escaped = rest[k] == '\\' && k + 1 < rest.size();
    content += escaped ? unescape(rest[++k]) : rest[k];
  }
  throw EvaluationError{fmt::format("This string is not closed. End it with {}.", rest[0])};
}

Token read_word(std::string_view rest) {
  std::size_t length = 1;
  while (length < rest.size() && (is_word_letter(rest[length]) || rest[length] == '.')) ++length;
  const std::string_view word = rest.substr(0, length);
  if (word == "True" || word == "False") {
    return {.kind = Token::Kind::literal, .text = word, .value = {word == "True"}};
  }
  const bool is_keyword = std::ranges::find(keywords, word) != keywords.end();
  return {.kind = is_keyword ? Token::Kind::symbol : Token::Kind::name, .text = word};
}

Token read_symbol(std::string_view rest) {
  for (const auto& [text, advice] : symbols) {
    if (!rest.starts_with(text)) continue;
    if (advice.empty()) return {.kind = Token::Kind::symbol, .text = text};
    throw EvaluationError{fmt::format("'{}' is not part of the language. {}", text, advice)};
  }
  throw EvaluationError{"This character is not part of the language."};
}

Token read_token(std::string_view rest) {
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return read_number(rest);
  }
  if (rest[0] == '\'' || rest[0] == '"') return read_string(rest);
  return is_word_letter(rest[0]) ? read_word(rest) : read_symbol(rest);
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  if (text.size() > max_text_length) {
    throw EvaluationError{
        fmt::format("An expression may have at most {} characters.", max_text_length),
        max_text_length};
  }
  std::vector<Token> tokens;
  std::size_t position = 0;
  while ((position = text.find_first_not_of(" \t\r\n", position)) != std::string_view::npos) {
    tokens.push_back(located_at(position, [&] { return read_token(text.substr(position)); }));
    tokens.back().position = position;
    position += tokens.back().text.size();
  }
  tokens.push_back({.kind = Token::Kind::end, .position = text.size()});
  return tokens;
}

}  // namespace cutune::language
