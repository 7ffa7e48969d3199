#include "compiler/scan/tokens.h"

#include <array>
#include <cctype>

namespace cutune::compile {
namespace {

constexpr std::string_view splice = "\\\n";
constexpr std::ptrdiff_t lines_in_a_long_gap = 1000;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

std::size_t word_length(std::string_view text) {
  return std::ranges::find_if_not(text, is_word_letter) - text.begin();
}

std::size_t length_through(std::string_view text, std::string_view terminator, std::size_t from) {
  const std::size_t found = text.find(terminator, from);
  return found == std::string_view::npos ? text.size() : found + terminator.size();
}

/// Returns the length of the whitespace or comment that starts `text`, excluding a line end; else
/// 0.
std::size_t blank_length(std::string_view text) {
  if (text.starts_with(splice)) return splice.size();
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("//")) {
    std::size_t length = 2;
    while (length < text.size() && (text[length] != '\n' || text[length - 1] == '\\')) ++length;
    return length;
  }
  return text[0] != '\n' && std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
}

// An unclosed quote ends with its line, because text under `#if 0` may contain an apostrophe.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '\n') return i;
    if (text[i] == text[0]) return i + 1;
    if (text[i] == '\\') ++i;
  }
  return text.size();
}

std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const bool is_sign = (letter == '+' || letter == '-') &&
                         std::string_view("eEpP").find(text[length - 1]) != std::string_view::npos;
    if (!is_word_letter(letter) && letter != '.' && letter != '\'' && !is_sign) break;
  }
  return length;
}

// `>>` stays two tokens, since it closes two template argument lists more often than it shifts.
std::size_t mark_length(std::string_view text) {
  static constexpr auto long_marks =
      std::to_array<std::string_view>({"<<<", "::", "->", "##", "<<", "<=", ">=", "==", "!="});
  for (const std::string_view mark : long_marks) {
    if (text[0] == mark[0] && text.starts_with(mark)) return mark.size();
  }
  return 1;
}

Token first_token(std::string_view text) {
  using enum Token::Kind;
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {text.substr(0, number_length(text)), number};
  }
  if (text[0] == '"' || text[0] == '\'') return {text.substr(0, quoted_length(text)), literal};
  if (const std::size_t length = word_length(text)) {
    const Token token{text.substr(0, length), word};
    const std::string_view rest = text.substr(length);
    if (!rest.starts_with('"') || !token.is_any({"R", "LR", "uR", "UR", "u8R"})) return token;
    const std::string terminator = ")" + std::string(rest.substr(1, rest.find('(') - 1)) + "\"";
    return {text.substr(0, length_through(text, terminator, length)), literal};
  }
  return {text.substr(0, mark_length(text)), mark};
}

/// Consumes the tokens of one logical line from `rest`, which is left at the line's end.
template <typename Visit>
void take_line(std::string_view& rest, Visit visit) {
  while (!rest.empty() && rest[0] != '\n') {
    std::size_t length = blank_length(rest);
    if (length == 0) {
      const Token token = first_token(rest);
      visit(token);
      length = token.text.size();
    }
    rest.remove_prefix(length);
  }
}

/// Consumes the complete lines with no token from the start of `rest`.
std::string_view take_gap(std::string_view& rest) {
  std::size_t length = 0;
  for (std::size_t at = 0, step = 1; at < rest.size() && step > 0; at += step) {
    if (rest[at] == '\n') length = at + 1;
    step = rest[at] == '\n' ? 1 : blank_length(rest.substr(at));
  }
  const std::string_view gap = rest.substr(0, length);
  rest.remove_prefix(length);
  return gap;
}

/// Spaces between a backslash and the end of its line do not prevent a splice, except in a raw
/// string literal, which has no splices.
std::string trim_splices(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::size_t blank = blank_length(text);
    const std::size_t length = blank > 0 ? blank : first_token(text).text.size();
    const bool is_raw_string = is_word_letter(text[0]) && text[length - 1] == '"';
    std::size_t i = 0;
    while (i < length) {
      result += text[i++];
      if (result.back() != '\\' || is_raw_string) continue;
      const std::size_t next = text.find_first_not_of(" \t", i);
      if (next != std::string_view::npos && text[next] == '\n') i = next;
    }
    text.remove_prefix(i);
  }
  return result;
}

}  // namespace

const Token& Tokens::operator[](std::size_t index) const {
  static constexpr Token none;
  return index < size() ? list_[index] : none;
}

std::span<const Token> Tokens::between(std::size_t first, std::size_t stop) const {
  stop = std::min(stop, size());
  return first < stop ? std::span(list_).subspan(first, stop - first) : std::span<const Token>();
}

std::string_view Tokens::text(std::size_t first, std::size_t last) const {
  return {list_[first].text.begin(), list_[std::min(last, size() - 1)].text.end()};
}

std::size_t Tokens::closing(std::size_t open) const {
  const std::string_view opener = (*this)[open].text;
  const bool is_angle = opener == "<";
  const std::string_view closer = is_angle ? ">" : opener == "(" ? ")" : opener == "[" ? "]" : "}";
  int depth = 0;
  for (std::size_t i = open; i < size(); i = is_angle ? after(i) : i + 1) {
    if (list_[i].is(opener)) ++depth;
    if (list_[i].is(closer) && --depth == 0) return i;
    if (is_angle && list_[i].is(";")) return i;  // The `<` was a comparison operator.
  }
  return std::max(size(), open + 1) - 1;
}

std::size_t Tokens::after(std::size_t index) const {
  return ((*this)[index].is_any({"(", "[", "{"}) ? closing(index) : index) + 1;
}

std::string normalized(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string result;
  result.reserve(text.size() + 1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!text.substr(i).starts_with("\r\n")) result += text[i] == '\r' ? '\n' : text[i];
  }
  result = trim_splices(result + '\n');
  for (std::size_t at = result.find(splice, 1); at != std::string::npos;
       at = result.find(splice, at + 1)) {
    if (!is_word_letter(result[at - 1])) continue;
    char* const tail = result.data() + at + splice.size();
    std::rotate(result.data() + at, tail,
                tail + word_length({tail, result.data() + result.size()}));
  }
  return result;
}

ScannedText scan(std::string_view text) {
  ScannedText scanned;
  while (!text.empty()) {
    const std::string_view gap = take_gap(text);
    if (std::ranges::count(gap, '\n') >= lines_in_a_long_gap) scanned.long_gaps.push_back(gap);
    Directive directive{.next_token = scanned.code.size()};
    take_line(text, [&](const Token& token) {
      if (!directive.text.empty()) {
        if (directive.name.empty()) {
          directive.name = token.text;
        } else {
          directive.operands.add(token);
        }
      } else if (token.is("#") && scanned.code.size() == directive.next_token) {
        directive.text = token.text;
      } else {
        scanned.code.add(token);
      }
    });
    if (!directive.text.empty()) {
      directive.text = {directive.text.begin(), text.begin()};
      scanned.directives.push_back(std::move(directive));
    }
    if (!text.empty()) text.remove_prefix(1);
  }
  return scanned;
}

void for_each_include(std::string_view text, const std::function<void(const Tokens&)>& visit) {
  static constexpr auto start = std::to_array<std::string_view>({"#", "include"});
  while (!text.empty()) {
    std::size_t count = 0;
    bool is_include = true;
    Tokens operands;
    take_line(text, [&](const Token& token) {
      if (count < start.size()) {
        is_include &= token.is(start[count++]);
      } else if (is_include) {
        operands.add(token);
      }
    });
    if (operands.size() > 0) visit(operands);
    if (!text.empty()) text.remove_prefix(1);
  }
}

std::string spell_tokens(std::span<const Token> tokens) {
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].text.end() != tokens[i].text.begin()) text += ' ';
    text += tokens[i].text;
  }
  return text;
}

std::string join_tokens(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) text.append(text.empty() ? "" : " ").append(token.text);
  return text;
}

bool contains_any(std::span<const Token> tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_any(words); });
}

}  // namespace cutune::compile
