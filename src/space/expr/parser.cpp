#include "space/expr/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "space/expr/lexer.h"

namespace cutune::language {
namespace {

using Kind = Node::Kind;

/// Python's precedence levels, lowest first.
enum Level : std::uint8_t {
  conditional,
  disjunction,
  conjunction,
  negation,
  comparison,
  bit_or,
  bit_xor,
  bit_and,
  shift,
  sum,
  product,
  sign,
  power,
};

struct Operator {
  std::string_view text;
  Level level;
  Op op;
};

constexpr auto prefix_operators = std::to_array<Operator>({
    {"not", negation, Op::logical_not},
    {"-", sign, Op::negate},
    {"+", sign, Op::plus},
    {"~", sign, Op::invert},
});

constexpr auto infix_operators = std::to_array<Operator>({
    {"if", conditional},
    {"or", disjunction},
    {"and", conjunction},
    {"<", comparison, Op::less},
    {"<=", comparison, Op::less_equal},
    {">", comparison, Op::greater},
    {">=", comparison, Op::greater_equal},
    {"==", comparison, Op::equal},
    {"!=", comparison, Op::not_equal},
    {"in", comparison, Op::in},
    {"not", comparison, Op::not_in},
    {"|", bit_or, Op::bit_or},
    {"^", bit_xor, Op::bit_xor},
    {"&", bit_and, Op::bit_and},
    {"<<", shift, Op::shift_left},
    {">>", shift, Op::shift_right},
    {"+", sum, Op::add},
    {"-", sum, Op::subtract},
    {"*", product, Op::multiply},
    {"/", product, Op::divide},
    {"//", product, Op::floor_divide},
    {"%", product, Op::modulo},
    {"**", power, Op::power},
});

/// Tree traversals are recursive, so this limit prevents stack overflow.
void check_nesting(std::size_t depth, std::size_t position) {
  if (depth <= max_nesting) return;
  throw EvaluationError{
      fmt::format("This nests or chains more than {} operations. For a long chain, use "
                  "sum(), any() or all() over a list.",
                  max_nesting),
      position};
}

void adopt(Node& parent, Node child) {
  // Each clause of a comprehension runs inside those before it.
  const bool nests = parent.kind == Kind::comprehension || parent.kind == Kind::generator;
  parent.height = std::max(parent.height, child.height + 1 + (nests ? parent.operands.size() : 0));
  check_nesting(parent.height, parent.position);
  parent.operands.push_back(std::move(child));
}

template <typename... Operands>
Node branch(Kind kind, std::size_t position, Op op, Operands... operands) {
  Node node{.kind = kind, .position = position, .op = op};
  (adopt(node, std::move(operands)), ...);
  return node;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenize(text)) {}

  Node whole_text() {
    Node node = tuple_or_single(0, "");
    if (next().kind != Token::Kind::end) expected("an operator");
    return node;
  }

 private:
  const Token& next() const { return tokens_[cursor_]; }
  const Token& take() { return tokens_[cursor_++]; }
  bool at(std::string_view text) const { return next().text == text; }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }

  [[noreturn]] void expected(std::string_view what) const {
    constexpr std::size_t max_shown_length = 40;
    const std::string found = next().kind == Token::Kind::end ? "the end"
                              : next().text.size() > max_shown_length
                                  ? "this"
                                  : fmt::format("'{}'", next().text);
    throw EvaluationError{
        fmt::format("Expected {}, not {}.{}", what, found, at("is") ? " Write '=='." : ""),
        next().position};
  }

  void expect(std::string_view text) {
    if (!accept(text)) expected(fmt::format("'{}'", text));
  }

  const Operator* operator_among(std::span<const Operator> table, int loosest) const {
    const auto found = std::ranges::find(table, next().text, &Operator::text);
    return found != table.end() && found->level >= loosest ? &*found : nullptr;
  }

  Node expression(int loosest = conditional) {
    check_nesting(++depth_, next().position);
    Node left = operand(loosest);
    while (const Operator* infix = operator_among(infix_operators, loosest)) {
      left = infix->level == comparison ? comparisons(std::move(left))
                                        : continuation(std::move(left), *infix);
    }
    --depth_;
    return left;
  }

  Node continuation(Node left, const Operator& infix) {
    const std::size_t position = take().position;
    // The exponent may have a sign, which also makes ** right-associative.
    Node right = expression(infix.level == power ? sign : infix.level + 1);
    if (infix.level == conditional) {
      expect("else");
      return branch(Kind::conditional, position, {}, std::move(right), std::move(left),
                    expression());
    }
    const Kind kind = infix.level == disjunction   ? Kind::disjunction
                      : infix.level == conjunction ? Kind::conjunction
                                                   : Kind::operation;
    return branch(kind, position, infix.op, std::move(left), std::move(right));
  }

  Node comparisons(Node first) {
    Node node = branch(Kind::chain, next().position, {}, std::move(first));
    while (const Operator* link = operator_among(infix_operators, comparison)) {
      take();
      if (link->op == Op::not_in) expect("in");
      node.links.push_back(link->op);
      adopt(node, expression(comparison + 1));
    }
    if (node.links.size() == 1) node.kind = Kind::operation;
    node.op = node.links[0];
    return node;
  }

  Node operand(int loosest) {
    if (const Operator* prefix = operator_among(prefix_operators, loosest)) {
      const std::size_t position = take().position;
      return branch(Kind::operation, position, prefix->op, expression(prefix->level));
    }
    Node node = atom();
    while (at("[")) {
      const std::size_t position = take().position;
      node = branch(Kind::index, position, {}, std::move(node), expression());
      expect("]");
    }
    return node;
  }

  Node atom() {
    const Token& token = next();
    if (token.kind == Token::Kind::literal) {
      return {.kind = Kind::literal, .position = token.position, .value = take().value};
    }
    if (token.kind == Token::Kind::name) {
      take();
      if (accept("(")) return call(token);
      return {.kind = Kind::variable, .position = token.position, .name = std::string(token.text)};
    }
    if (!accept("(") && !accept("[")) expected("a value");
    const std::string_view closer = token.text == "(" ? ")" : "]";
    Node node = closer == ")" && !at(closer) ? tuple_or_single(token.position, closer)
                                             : items(Kind::comprehension, token.position, closer);
    expect(closer);
    return node;
  }

  Node tuple_or_single(std::size_t position, std::string_view closer) {
    if (at(closer)) expected("a value");
    Node node = items(Kind::generator, position, closer);
    const bool is_single =
        node.kind == Kind::list && node.operands.size() == 1 && tokens_[cursor_ - 1].text != ",";
    return is_single ? std::move(node.operands[0]) : std::move(node);
  }

  /// Parses a list of the items before `closer`, or a node of kind `looping` if there is a `for`.
  Node items(Kind looping, std::size_t position, std::string_view closer) {
    Node list{.kind = Kind::list, .position = position};
    while (!at(closer)) {
      Node item = expression();
      if (list.operands.empty() && at("for")) return clauses(looping, position, std::move(item));
      adopt(list, std::move(item));
      if (!accept(",")) break;
    }
    return list;
  }

  Node clauses(Kind kind, std::size_t position, Node item) {
    Node node{.kind = kind, .position = position};
    while (at("for") || at("if")) {
      adopt(node, take().text == "for" ? loop() : expression(disjunction));
    }
    adopt(node, std::move(item));
    return node;
  }

  Node loop() {
    if (next().kind != Token::Kind::name) expected("a name");
    Node node{.kind = Kind::loop, .name = std::string(take().text)};
    expect("in");
    node.position = next().position;
    adopt(node, expression(disjunction));
    return node;
  }

  Node call(const Token& name) {
    Node node = items(Kind::generator, name.position, ")");
    expect(")");
    if (node.kind == Kind::generator) node = branch(Kind::list, name.position, {}, std::move(node));
    node.kind = Kind::call;
    node.function =
        located_at(name.position, [&] { return &find_function(name.text, node.operands.size()); });
    const Op* op = std::get_if<Op>(&node.function->action);
    if (!op) return node;

    Node result = std::move(node.operands[0]);
    if (is_unary(*op)) return branch(Kind::operation, name.position, *op, std::move(result));
    for (Node& argument : std::span(node.operands).subspan(1)) {
      result = branch(Kind::operation, name.position, *op, std::move(result), std::move(argument));
    }
    return result;
  }

  std::vector<Token> tokens_;
  std::size_t cursor_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace

Node parse(std::string_view text) { return Parser(text).whole_text(); }

}  // namespace cutune::language
