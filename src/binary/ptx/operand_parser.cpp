#include "binary/ptx/operand_parser.h"

namespace cutune::binary::ptx {
namespace {

using Tokens = std::span<const Token>;
using Kind = Operand::Kind;

// A texture's coordinates are the deepest that PTX has. The limit bounds the recursion.
constexpr int max_nesting_depth = 3;

std::vector<Operand> parse_list(Tokens tokens, int depth);

/// Whether the first token opens a bracket that the last one closes.
bool is_enclosed(Tokens tokens, std::string_view open, std::string_view close) {
  if (tokens.size() < 2 || !tokens.front().is(open) || !tokens.back().is(close)) return false;
  int depth = 0;
  for (const Token& token : tokens.first(tokens.size() - 1)) {
    depth += get_depth_change(token);
    if (depth <= 0) return false;
  }
  return depth == 1;
}

/// `+4` or `+-4`.
std::optional<std::int64_t> parse_offset(Tokens tokens) {
  if (tokens.empty()) return 0;
  if (!tokens[0].is("+")) return std::nullopt;
  return parse_integer(join_tokens(tokens.subspan(1)));
}

Operand parse_operand(Tokens tokens, int depth) {
  const auto has_kind = [&](std::size_t index, Token::Kind kind) {
    return index < tokens.size() && tokens[index].kind == kind;
  };
  const auto make_name = [&](std::size_t index) {
    return Operand{.text = std::string(tokens[index].text)};
  };
  const auto make_group = [&](Kind kind) {
    return Operand{.kind = kind, .items = parse_list(tokens.subspan(1, tokens.size() - 2), depth)};
  };
  if (depth <= max_nesting_depth) {
    if (is_enclosed(tokens, "[", "]")) return make_group(Kind::address);
    if (is_enclosed(tokens, "{", "}")) return make_group(Kind::vector);
    if (is_enclosed(tokens, "(", ")")) return make_group(Kind::list);
  }
  const bool ends_in_pair = tokens.size() >= 3 && tokens[tokens.size() - 2].is("|") &&
                            has_kind(tokens.size() - 1, Token::Kind::identifier);
  if (ends_in_pair && depth <= max_nesting_depth) {
    return {.kind = Kind::pair,
            .items = {parse_operand(tokens.first(tokens.size() - 2), depth + 1),
                      make_name(tokens.size() - 1)}};
  }
  if (has_kind(0, Token::Kind::identifier)) {
    if (const std::optional<std::int64_t> offset = parse_offset(tokens.subspan(1)))
      return {.text = std::string(tokens[0].text),
              .offset = *offset,
              .has_zero_offset = *offset == 0 && tokens.size() > 1};
  }
  if (tokens.size() == 2 && tokens[0].is("!") && has_kind(1, Token::Kind::identifier))
    return {.text = std::string(tokens[1].text), .is_negated = true};
  const std::size_t sign_length = !tokens.empty() && tokens[0].is("-") ? 1 : 0;
  if (tokens.size() == sign_length + 1 && has_kind(sign_length, Token::Kind::number))
    return {.kind = Kind::number, .text = std::string(sign_length, '-').append(tokens.back().text)};
  return {.kind = Kind::expression, .text = join_tokens(tokens)};
}

std::vector<Operand> parse_list(Tokens tokens, int depth) {
  std::vector<Operand> operands;
  if (tokens.empty()) return operands;
  std::size_t first = 0;
  int bracket_depth = 0;
  for (std::size_t i = 0; i <= tokens.size(); ++i) {
    if (i == tokens.size() || (bracket_depth == 0 && tokens[i].is(","))) {
      operands.push_back(parse_operand(tokens.subspan(first, i - first), depth + 1));
      first = i + 1;
    } else {
      bracket_depth += get_depth_change(tokens[i]);
    }
  }
  return operands;
}

}  // namespace

std::string join_tokens(std::span<const Token> tokens) {
  std::string text;
  const char* previous_end = nullptr;
  for (const Token& token : tokens) {
    if (previous_end && previous_end != token.text.data()) text += ' ';
    text += token.text;
    previous_end = std::to_address(token.text.end());
  }
  return text;
}

int get_depth_change(const Token& token) {
  if (token.kind != Token::Kind::punctuator) return 0;
  if (std::string_view("([{").contains(token.text)) return 1;
  return std::string_view(")]}").contains(token.text) ? -1 : 0;
}

std::vector<Operand> parse_operands(std::span<const Token> tokens) { return parse_list(tokens, 0); }

}  // namespace cutune::binary::ptx
