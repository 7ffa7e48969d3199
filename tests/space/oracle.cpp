#include "space/oracle.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

namespace cutune::test {
namespace {

__extension__ using Wide = __int128;

struct Raised {};

const std::map<std::string, int> infix_levels = {
    {"or", 1}, {"and", 2}, {"<", 4},  {"<=", 4},  {">", 4},  {">=", 4}, {"==", 4},
    {"!=", 4}, {"|", 5},   {"^", 6},  {"&", 7},   {"<<", 8}, {">>", 8}, {"+", 9},
    {"-", 9},  {"*", 10},  {"/", 10}, {"//", 10}, {"%", 10}, {"**", 12}};
constexpr int not_level = 3, comparison_level = 4, sign_level = 11, atom_level = 13;

int get_precedence(const Tree& tree) {
  if (tree.operands.size() == 3) return tree.symbol == "if" ? 0 : comparison_level;
  if (tree.symbol == "not ") return not_level;
  if (tree.operands.size() == 1 && tree.symbol.size() == 1) return sign_level;
  return infix_levels.contains(tree.symbol) ? infix_levels.at(tree.symbol) : atom_level;
}

std::string print_at(int level, const Tree& tree) {
  return get_precedence(tree) < level ? "(" + print(tree) + ")" : print(tree);
}

bool is_float(const Value& value) { return std::holds_alternative<double>(value.data); }
bool is_bool(const Value& value) { return std::holds_alternative<bool>(value.data); }

long double exact(const Value& value) {
  if (is_float(value)) return std::get<double>(value.data);
  return is_bool(value) ? std::get<bool>(value.data) : std::get<std::int64_t>(value.data);
}

Wide wide(const Value& value) {
  if (is_float(value)) throw Raised{};
  return static_cast<Wide>(exact(value));
}

Value narrow(Wide whole) {
  if (whole < INT64_MIN || whole > INT64_MAX) throw Raised{};
  return {static_cast<std::int64_t>(whole)};
}

Wide floor_quotient(Wide a, Wide b) {
  if (b == 0) throw Raised{};
  if (b < 0) return floor_quotient(-a, -b);
  return a >= 0 ? a / b : -((-a + b - 1) / b);
}

Value times_power(Wide factor, Wide base, Wide exponent) {
  // After 64 rounds it has overflowed, or only the exponent's parity still matters.
  for (Wide k = std::min(exponent, 64 + exponent % 2); k > 0; --k)
    factor = wide(narrow(factor * base));
  return narrow(factor);
}

Value on_floats(const std::string& op, double a, double b) {
  if (op == "+") return {a + b};
  if (op == "-") return {a - b};
  if (op == "*") return {a * b};
  if (op == "**") {
    if (!std::isfinite(std::pow(a, b))) throw Raised{};
    return {std::pow(a, b)};
  }
  if (b == 0) throw Raised{};
  if (op == "/") return {a / b};
  const double rest = std::fmod(a, b);
  const bool wraps = rest != 0 && std::signbit(rest) != std::signbit(b);
  if (op == "%") return {wraps ? rest + b : rest};
  if (op == "//") return {std::round((a - rest) / b - wraps)};
  if (op == "ceil_div") return {-std::get<double>(on_floats("//", -a, b).data)};
  throw Raised{};
}

Value on_ints(const std::string& op, Wide a, Wide b) {
  if (op == "+") return narrow(a + b);
  if (op == "-") return narrow(a - b);
  if (op == "*") return narrow(a * b);
  if (op == "//") return narrow(floor_quotient(a, b));
  if (op == "ceil_div") return narrow(-floor_quotient(-a, b));
  if (op == "%") return narrow(a - floor_quotient(a, b) * b);
  if (op == "&") return narrow(a & b);
  if (op == "|") return narrow(a | b);
  if (op == "^") return narrow(a ^ b);
  if (op == "<<" && b >= 0) return times_power(a, 2, b);
  if (op == ">>" && b >= 0) return narrow(floor_quotient(a, Wide{1} << std::min<Wide>(b, 100)));
  if (op == "**" && b >= 0) return times_power(1, a, b);
  if (op == "/" && b != 0 && std::max({a, -a, b, -b}) >= Wide{1} << 53) {
    return {static_cast<double>(static_cast<long double>(a) / static_cast<long double>(b))};
  }
  return on_floats(op, static_cast<double>(a), static_cast<double>(b));
}

Value binary(const std::string& op, const Value& left, const Value& right) {
  const long double a = exact(left), b = exact(right);
  if (op == "<") return {a < b};
  if (op == "<=") return {a <= b};
  if (op == ">") return {a > b};
  if (op == ">=") return {a >= b};
  if (op == "==") return {a == b};
  if (op == "!=") return {a != b};
  if (op == "min") return b < a ? right : left;
  if (op == "max") return b > a ? right : left;
  if (is_float(left) || is_float(right))
    return on_floats(op, static_cast<double>(a), static_cast<double>(b));
  Value result = on_ints(op, wide(left), wide(right));
  const bool stays_bool = is_bool(left) && is_bool(right) && (op == "&" || op == "|" || op == "^");
  return stays_bool ? Value{wide(result) != 0} : result;
}

Value unary(const std::string& op, const Value& operand) {
  const long double x = exact(operand);
  if (op == "not ") return {x == 0};
  if (op == "~") return narrow(-wide(operand) - 1);
  if (op == "int") return narrow(static_cast<Wide>(std::clamp(x, -1e30L, 1e30L)));
  const long double result = op == "abs" ? std::fabs(x) : -x;
  return is_float(operand) ? Value{static_cast<double>(result)} : narrow(static_cast<Wide>(result));
}

Value leaf(const std::string& text, const Scope& variables) {
  if (text == "True" || text == "False") return {text == "True"};
  if (variables.contains(text)) return variables.at(text);
  return text.find('.') != std::string::npos ? Value{std::stod(text)} : narrow(std::stoll(text));
}

Value get_value(const Tree& tree, const Scope& variables) {
  const auto operand = [&](std::size_t k) { return get_value(tree.operands[k], variables); };
  if (tree.operands.empty()) return leaf(tree.symbol, variables);
  if (tree.operands.size() == 1) return unary(tree.symbol, operand(0));
  if (tree.symbol == "if") return exact(operand(1)) != 0 ? operand(0) : operand(2);
  const Value first = operand(0);
  if (tree.symbol == "and") return exact(first) != 0 ? operand(1) : first;
  if (tree.symbol == "or") return exact(first) != 0 ? first : operand(1);
  const Value second = operand(1);
  if (tree.operands.size() == 2) return binary(tree.symbol, first, second);
  return {exact(first) < exact(second) && exact(second) <= exact(operand(2))};
}

}  // namespace

Tree random_tree(int depth, std::mt19937_64& random) {
  static const std::vector<std::vector<std::string>> symbols_by_arity = {
      {"a",  "a",    "a",     "b",   "b",   "b",          "i",
       "i",  "i",    "0",     "1",   "2",   "3",          "7",
       "63", "True", "False", "0.5", "2.0", "4294967296", "9223372036854775807"},
      {"-", "-", "~", "not ", "abs", "int"},
      {"+", "+", "-", "-",  "*", "*",  "/",  "//", "%",   "**", "<<",  ">>",  "&",
       "|", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or", "min", "max", "ceil_div"},
      {"if", "< <="}};
  static const std::vector<std::size_t> arities = {0, 1, 2, 2, 2, 2, 2, 2, 3};
  const std::size_t arity = depth == 0 ? 0 : arities[random() % arities.size()];
  const std::vector<std::string>& symbols = symbols_by_arity[arity];
  Tree tree{symbols[random() % symbols.size()]};
  while (tree.operands.size() < arity) tree.operands.push_back(random_tree(depth - 1, random));
  return tree;
}

std::string print(const Tree& tree) {
  const auto at = [&](int level, std::size_t k) { return print_at(level, tree.operands[k]); };
  const std::size_t arity = tree.operands.size();
  const int level = get_precedence(tree);
  if (arity == 0) return tree.symbol;
  if (level == atom_level)
    return tree.symbol + "(" + at(0, 0) + (arity == 2 ? ", " + at(0, 1) : "") + ")";
  if (arity == 1) return tree.symbol + at(level, 0);
  if (tree.symbol == "if") return at(1, 0) + " if " + at(1, 1) + " else " + at(0, 2);
  if (arity == 3) return at(level + 1, 0) + " < " + at(level + 1, 1) + " <= " + at(level + 1, 2);
  if (tree.symbol == "**") return at(atom_level, 0) + " ** " + at(sign_level, 1);
  return at(level == comparison_level ? level + 1 : level, 0) + " " + tree.symbol + " " +
         at(level + 1, 1);
}

std::optional<Value> expected_value(const Tree& tree, const Scope& variables) {
  try {
    return get_value(tree, variables);
  } catch (const Raised&) {
    return std::nullopt;
  }
}

}  // namespace cutune::test
