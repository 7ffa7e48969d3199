#include "compiler/scan/identifier_occurrences.h"

#include <cctype>

#include "compiler/scan/declaration_parser.h"

namespace cutune::compile {
namespace {

// Bounds the search backwards through a table of thousands of items.
constexpr std::size_t max_statement_length = 400;

/// The first token of the statement, or of the parentheses or braces, that contains `index`.
std::size_t start_of_clause(const Tokens& code, std::size_t index) {
  int depth = 0;
  std::size_t start = index;
  for (; start > 0 && index - start < max_statement_length; --start) {
    const Token& before = code[start - 1];
    if (before.is(")") || (before.is("}") && code[start].is(","))) {
      ++depth;
    } else if (before.is_any({";", "}"}) || (before.is_any({"(", "{"}) && --depth < 0)) {
      break;
    }
  }
  return start;
}

bool is_enumerator(const Tokens& code, std::size_t start) {
  return code[start - 1].is("{") &&
         contains_any(code.between(start_of_clause(code, start - 1), start), {"enum"});
}

/// The token after the initializer that starts at `first`.
std::size_t end_of_initializer(const Tokens& code, std::size_t first) {
  int angles = 0;
  std::size_t i = first;
  for (; i < code.size() && !code[i].is_any({";", "}", ")"}); i = code.after(i)) {
    if (code[i].is("<")) ++angles;
    if (code[i].is(">")) --angles;
    if (code[i].is(",") && (angles <= 0 || code[i + 2].is("="))) break;
  }
  return i;
}

bool is_in_capitals(const Token& word) {
  return std::ranges::none_of(word.text, [](unsigned char c) { return std::islower(c) != 0; });
}

bool follows_a_type(const Tokens& code, std::size_t index) {
  const Token& before = code[index - 1];
  return before.is_any({"int", "long", "short", "char", "bool", "float", "double", "auto"}) ||
         is_name(before);
}

bool declares(const Tokens& code, std::size_t index, const Declaration& function) {
  if (!code[index - 1].is_any({"*", "&"}))
    return follows_a_type(code, index) || code[index - 1].is("unsigned");
  // Anywhere else, `a * b` is a product.
  return code[index + 1].is("=") || index < code.closing(function.parameters);
}

/// `const int x = blockIdx.x` is a variable that is never modified.
enum class Reading { constants, unknown, variables };

/// For the name at `index` in a function's body.
Reading reading_of_name(const Tokens& code, std::size_t index, const Scoping& scoping) {
  const Token& name = code[index];
  if (is_in_capitals(name)) return Reading::constants;  // The convention for macros.
  if (name.is_any({"threadIdx", "blockIdx", "blockDim", "gridDim"})) return Reading::variables;
  for (std::size_t i = index; i-- > scoping.function->name;) {
    if (!code[i].is(name.text) || !declares(code, i, *scoping.function)) continue;
    const auto specifiers = code.between(start_of_clause(code, i), i);
    const bool is_a_number = code[i + 2].kind == Token::Kind::number && code[i + 3].is(";");
    const bool is_constant = contains_any(specifiers, {"constexpr"}) ||
                             (contains_any(specifiers, {"const"}) && is_a_number);
    return is_constant ? Reading::constants : Reading::variables;
  }
  return scoping.outer_constants.contains(name.text) ? Reading::constants : Reading::unknown;
}

Reading parse_reading(const Tokens& code, std::size_t first, std::size_t stop,
                      const Scoping& scoping) {
  Reading reading = Reading::constants;
  for (std::size_t i = first; scoping.function && i < std::min(stop, first + max_statement_length);
       ++i) {
    if (code[i].is("sizeof") && code[i + 1].is("(")) {
      i = code.closing(i + 1);
    } else if (is_name(code[i])) {
      reading = std::max(reading, reading_of_name(code, i, scoping));
    }
  }
  return reading;
}

/// The type in the declaration that starts at `start`, without its other specifiers.
std::string get_declared_type(const Tokens& code, std::size_t start, std::size_t name) {
  std::vector<Token> type;
  for (std::size_t i = start; i < name; ++i) {
    if (is_name(code[i]) && code[i + 1].is_any({"=", "{", "("})) break;  // An earlier declarator.
    if (code[i].is("using")) return "";
    if (code[i].is(":")) {
      type.clear();
    } else if (!code[i].is_any({"static", "const", "constexpr", "inline", "extern", "volatile",
                                "__device__", "__constant__"})) {
      type.push_back(code[i]);
    }
  }
  return join_tokens(type);
}

/// For the enumerator at `index`, in the list that starts at `start`.
Initializer get_implicit_initializer(const Tokens& code, std::size_t start, std::size_t index) {
  Initializer initializer{.is_enumerator = true, .is_implicit = true};
  for (std::size_t i = start; i < index; ++i, ++initializer.offset) {
    const std::size_t stop = end_of_initializer(code, i);
    if (code[i + 1].is("=")) {
      initializer.tokens = code.between(i + 2, stop);
      initializer.offset = 0;
    }
    i = stop;
  }
  return initializer;
}

/// `constexpr int NAME(16);`, but not a function's prototype or a call.
bool has_parenthesized_initializer(const Tokens& code, std::size_t index, bool has_type) {
  const std::size_t close = code.closing(index + 1);
  if (!code[close + 1].is_any({";", ","}) || close == index + 2) return false;
  const Token& first = code[index + 2];
  const bool starts_with_type = first.is_word() && !code[index + 3].is_any({"(", "<"}) &&
                                !first.is_any({"true", "false"}) &&
                                (is_keyword(first) || code[index + 3].is_word());
  if (starts_with_type) return false;
  if (has_type && first.kind == Token::Kind::number) return true;
  const std::size_t start = start_of_clause(code, index);
  return (has_type || code[index - 1].is(",")) && !code[start - 1].is("(") &&
         contains_any(code.between(start, index), {"const", "constexpr"});
}

IdentifierOccurrence classify_initialized(const Tokens& code, std::size_t index,
                                          const Scoping& scoping) {
  const std::size_t first = index + 2;
  const std::size_t stop = end_of_initializer(code, first);
  if (stop == first) return {IdentifierOccurrence::Kind::variable};
  const std::size_t start = start_of_clause(code, index);
  const auto specifiers = code.between(start, index);
  const bool is_declarator = !code[start - 1].is("(") && !code[index - 1].is_any({"*", "&"});
  const bool is_const = contains_any(specifiers, {"const"});
  const Reading reading = is_const ? parse_reading(code, first, stop, scoping) : Reading::variables;
  const bool is_in_enum = is_enumerator(code, start);
  const bool is_constant = contains_any(specifiers, {"constexpr", "using"}) || is_in_enum ||
                           reading == Reading::constants;
  const bool is_given_a_number =
      follows_a_type(code, index) && stop == first + 1 && code[first].kind == Token::Kind::number;
  const bool is_named_as_a_constant = reading == Reading::unknown && is_in_capitals(code[index]);
  return {.kind = is_declarator && is_constant ? IdentifierOccurrence::Kind::constant
                                               : IdentifierOccurrence::Kind::variable,
          .initializer = {.tokens = code.between(first, stop),
                          .type = is_in_enum ? "" : get_declared_type(code, start, index),
                          .is_enumerator = is_in_enum},
          .looks_like_a_setting = is_declarator && (is_given_a_number || is_named_as_a_constant)};
}

}  // namespace

IdentifierOccurrence classify_mention(const Tokens& code, std::size_t index,
                                      const Scoping& scoping) {
  const Token& before = code[index - 1];
  const Token& after = code[index + 1];
  if (before.is_any({".", "->", "::"})) return {};
  if (after.is(";")) {
    const std::size_t start = start_of_clause(code, index);
    if (code[start].is("typedef") && index > start + 1) {
      return {IdentifierOccurrence::Kind::constant, {.tokens = code.between(start + 1, index)}};
    }
  }
  if (before.is_any({"{", ","}) && after.is_any({",", "}"})) {
    const std::size_t start = start_of_clause(code, index);
    if (is_enumerator(code, start))
      return {IdentifierOccurrence::Kind::constant, get_implicit_initializer(code, start, index)};
  }
  const bool is_declared = follows_a_type(code, index);
  if (after.is("(") &&
      has_parenthesized_initializer(code, index, is_declared || before.is("unsigned")))
    return classify_initialized(code, index, scoping);
  const bool is_braced = after.is("{") && (is_declared || before.is("unsigned") ||
                                           (before.is(",") && code[index - 2].is("}")));
  if (after.is("=") || is_braced) return classify_initialized(code, index, scoping);
  if (is_declared && after.is_any({";", ",", ")", "[", ":"}))
    return {IdentifierOccurrence::Kind::variable};
  return {};
}

}  // namespace cutune::compile
