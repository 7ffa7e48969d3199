// Splits C++ text into tokens, without preprocessing it.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::compile {

struct Token {
  enum class Kind { word, number, literal, mark };
  std::string_view text;  ///< A view into the scanned text, and so also the token's position.
  Kind kind = Kind::mark;

  bool is_word() const { return kind == Kind::word; }
  bool is(std::string_view other) const { return text == other; }
  bool is_any(std::initializer_list<std::string_view> others) const {
    return std::ranges::find(others, text) != others.end();
  }
};

/// Any index is safe: an out-of-range token is empty.
class Tokens {
 public:
  void add(const Token& token) { list_.push_back(token); }
  const Token& operator[](std::size_t index) const;
  std::size_t size() const { return list_.size(); }
  auto begin() const { return list_.begin(); }
  auto end() const { return list_.end(); }

  /// The tokens from `first` up to, but not including, `stop`.
  std::span<const Token> between(std::size_t first, std::size_t stop) const;
  /// The text from the start of `first` to the end of `last`.
  std::string_view text(std::size_t first, std::size_t last) const;

  /// The bracket that closes the `(`, `[`, `{` or `<` at `open`; the last token if none does.
  std::size_t closing(std::size_t open) const;
  /// The token after `index`, or after the whole group if `index` is a `(`, `[` or `{`.
  std::size_t after(std::size_t index) const;

 private:
  std::vector<Token> list_;
};

struct Directive {
  std::string_view text;  ///< From the `#` to the end of its logical line.
  std::string_view name;  ///< "define", "include", ...
  Tokens operands;
  std::size_t next_token = 0;  ///< Index of the next code token in the file.

  bool opens_condition() const { return name == "if" || name == "ifdef" || name == "ifndef"; }
  bool continues_condition() const { return name == "else" || name.starts_with("elif"); }
  /// For a `#define`.
  bool is_function_like() const {
    return operands[1].is("(") && operands[1].text.begin() == operands[0].text.end();
  }
};

struct ScannedText {
  Tokens code;
  std::vector<Directive> directives;
  std::vector<std::string_view> long_gaps;  ///< Long runs of complete lines with no token.
};

/// Removes a byte order mark and the whitespace after a line splice's backslash, ends every line
/// with a line feed, and joins identifiers that a line splice divides. Line numbers are preserved.
std::string normalized(std::string_view text);

/// `text` is normalized and outlives the result.
ScannedText scan(std::string_view text);

/// Calls `visit` with the operands of each `#include` that `scan` would find, and keeps no tokens.
void for_each_include(std::string_view text, const std::function<void(const Tokens&)>& visit);

/// On one line, with a space only where the source has whitespace, so that `+=` stays one operator.
std::string spell_tokens(std::span<const Token> tokens);

/// With one space between tokens.
std::string join_tokens(std::span<const Token> tokens);

bool contains_any(std::span<const Token> tokens, std::initializer_list<std::string_view> words);

}  // namespace cutune::compile
