#include "compiler/scan/constant_expression.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

#include "support/strings.h"

namespace cutune::compile {
namespace {

using Operand = std::optional<Number>;

constexpr int max_depth = 100;

Operand make_integer(std::int64_t value, std::string_view type) {
  return convert_number({find_number_type("long"), value}, *find_number_type(type));
}

Operand parse_real(std::string_view text) {
  Number number{find_number_type(text.ends_with('f') ? "float" : "double")};
  if (text.ends_with('f')) text.remove_suffix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number.real);
  return error == std::errc() && end == text.data() + text.size() ? Operand(number) : std::nullopt;
}

Operand parse_literal(std::string_view literal) {
  std::string text = replaced(literal, "'", "");
  for (char& letter : text) letter = static_cast<char>(std::tolower(letter & 0x7f));
  const bool has_prefix = text.starts_with("0x") || text.starts_with("0b");
  if (!has_prefix && text.find_first_of(".e") != std::string::npos) return parse_real(text);
  const int base = has_prefix ? (text[1] == 'x' ? 16 : 2) : (text[0] == '0' ? 8 : 10);
  std::int64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (has_prefix ? 2 : 0), text.data() + text.size(), value, base);
  const std::string_view suffix(end);
  if (error != std::errc() || suffix.find_first_not_of("ul") != std::string_view::npos) return {};
  const bool is_unsigned = contains(suffix, "u");
  const std::string sign = is_unsigned ? "unsigned " : "";
  if (contains(suffix, "ll")) return make_integer(value, sign + "long long");
  if (!contains(suffix, "l")) {
    if (const Operand narrow = make_integer(value, sign + "int")) return narrow;
    if (base != 10 && value <= UINT32_MAX) return make_integer(value, "unsigned");
  }
  return make_integer(value, sign + "long");
}

const NumberType& get_common_type(const Number& left, const Number& right) {
  return *std::ranges::max({left.type, right.type, find_number_type("int")}, {}, &NumberType::rank);
}

template <typename T>
Operand compare_values(std::string_view operation, T left, T right) {
  if (operation == "==") return make_integer(left == right, "bool");
  if (operation == "!=") return make_integer(left != right, "bool");
  if (operation == "<") return make_integer(left < right, "bool");
  if (operation == ">") return make_integer(left > right, "bool");
  if (operation == "<=") return make_integer(left <= right, "bool");
  if (operation == ">=") return make_integer(left >= right, "bool");
  return {};
}

template <typename T>
Operand apply_to_reals(std::string_view operation, T left, T right, const NumberType& type) {
  const auto make_real = [&](T value) { return convert_number({&type, 0, value}, type); };
  if (operation == "+") return make_real(left + right);
  if (operation == "-") return make_real(left - right);
  if (operation == "*") return make_real(left * right);
  if (operation == "/") return make_real(left / right);
  return compare_values(operation, left, right);
}

Operand apply_to_integers(std::string_view operation, std::int64_t left, std::int64_t right,
                          const NumberType& type) {
  std::int64_t result = 0;
  bool is_undefined = false;
  if (operation == "+") {
    is_undefined = __builtin_add_overflow(left, right, &result);
  } else if (operation == "-") {
    is_undefined = __builtin_sub_overflow(left, right, &result);
  } else if (operation == "*") {
    is_undefined = __builtin_mul_overflow(left, right, &result);
  } else if (operation == "/" || operation == "%") {
    if (right == 0 || left == INT64_MIN) return {};
    result = operation == "/" ? left / right : left % right;
  } else if (operation == "<<" || operation == ">>") {
    if (right < 0 || right > 62) return {};
    result = left >> right;
    if (operation == "<<")
      is_undefined = __builtin_mul_overflow(left, std::int64_t{1} << right, &result);
  } else if (operation == "&" || operation == "|" || operation == "^") {
    result = operation == "&" ? left & right : operation == "|" ? left | right : left ^ right;
  } else {
    return compare_values(operation, left, right);
  }
  return is_undefined ? std::nullopt : make_integer(result, type.name);
}

Operand apply_operation(std::string_view operation, Operand left, Operand right) {
  if (operation == "&&" || operation == "||") {
    const bool decisive_value = operation == "||";
    if ((left && left->is_nonzero() == decisive_value) ||
        (right && right->is_nonzero() == decisive_value))
      return make_integer(decisive_value, "bool");
    return left && right ? make_integer(!decisive_value, "bool") : std::nullopt;
  }
  if (!left || !right) return {};
  const bool is_shift = operation == "<<" || operation == ">>";
  const NumberType& type = get_common_type(*left, is_shift ? *left : *right);
  left = convert_number(*left, type);
  right = convert_number(*right, type);
  if (!left || !right) return {};
  if (type.name == "double") return apply_to_reals(operation, left->real, right->real, type);
  if (type.name == "float") {
    return apply_to_reals(operation, static_cast<float>(left->real),
                          static_cast<float>(right->real), type);
  }
  return apply_to_integers(operation, left->integer, right->integer, type);
}

/// Also for CUDA's vector types, such as float4.
Operand get_type_size(std::string name) {
  int element_count = 1;
  if (name.ends_with('2') || name.ends_with('4')) {
    element_count = name.back() - '0';
    name.pop_back();
  }
  if (name == "half" || name == "__half") name = "short";
  const NumberType* const type = find_number_type(name == "char" ? "signed char" : name);
  return type ? make_integer(type->byte_count * element_count, "size_t") : std::nullopt;
}

class Parser {
 public:
  Parser(std::span<const Token> tokens, const NameEvaluator& evaluate_name)
      : evaluate_name_(evaluate_name) {
    for (const Token& token : tokens) tokens_.add(token);
  }

  Operand parse_all() {
    const Operand result = parse_conditional(0);
    return has_failed_ || index_ != tokens_.size() ? std::nullopt : result;
  }

 private:
  bool accept_token(std::string_view text) {
    const bool is_next = tokens_[index_].is(text);
    index_ += is_next;
    return is_next;
  }

  Operand parse_conditional(int depth) {
    const Operand condition = parse_binary(1, depth);
    if (has_failed_ || !accept_token("?")) return condition;
    const Operand if_true = parse_conditional(depth + 1);
    has_failed_ |= !accept_token(":");
    const Operand if_false = parse_conditional(depth + 1);
    if (!condition || !if_true || !if_false) return {};
    return convert_number(condition->is_nonzero() ? *if_true : *if_false,
                          get_common_type(*if_true, *if_false));
  }

  Operand parse_binary(int min_precedence, int depth) {
    static const std::map<std::string_view, int> precedences{
        {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
        {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
        {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    Operand left = parse_unary(depth);
    while (!has_failed_) {
      std::string operation(tokens_[index_].text);
      // The scanner emits `&&`, `||` and `>>` as two tokens.
      const bool is_doubled =
          tokens_[index_].is_any({"&", "|", ">"}) && tokens_[index_ + 1].is(operation);
      if (is_doubled) operation += operation;
      const auto found = precedences.find(operation);
      if (found == precedences.end() || found->second < min_precedence) break;
      index_ += is_doubled ? 2 : 1;
      left = apply_operation(operation, left, parse_binary(found->second + 1, depth + 1));
    }
    return left;
  }

  Operand parse_unary(int depth) {
    has_failed_ |= depth > max_depth || index_ >= tokens_.size();
    if (has_failed_) return {};
    const Token token = tokens_[index_];
    if (token.is_word()) return parse_name(depth);
    ++index_;
    if (token.kind == Token::Kind::number) return parse_literal(token.text);
    if (token.is("!")) return apply_operation("==", parse_unary(depth + 1), make_integer(0, "int"));
    if (token.is("~")) return apply_operation("^", parse_unary(depth + 1), make_integer(-1, "int"));
    if (token.is_any({"-", "+"})) {
      Operand operand = parse_unary(depth + 1);
      if (!operand || !operand->type->is_floating())
        return apply_operation(token.text, make_integer(0, "int"), operand);
      if (token.is("-")) operand->real = -operand->real;
      return operand;
    }
    has_failed_ |= !token.is("(");
    if (has_failed_) return {};
    const std::size_t close = tokens_.closing(index_ - 1);
    if (const NumberType* type = find_number_type(join_tokens(tokens_.between(index_, close)))) {
      index_ = close + 1;
      return parse_cast_operand(*type, depth);
    }
    const Operand inner = parse_conditional(depth + 1);
    has_failed_ |= !accept_token(")");
    return inner;
  }

  Operand parse_cast_operand(const NumberType& type, int depth) {
    const Operand operand = parse_unary(depth + 1);
    return operand ? convert_number(*operand, type) : std::nullopt;
  }

  Operand parse_name(int depth) {
    const std::size_t first = index_++;
    const Token& word = tokens_[first];
    if (word.is_any({"true", "false"})) return make_integer(word.is("true"), "bool");
    if (word.is_any({"static_cast", "sizeof"}) && tokens_[index_].is_any({"<", "("})) {
      const std::size_t close = tokens_.closing(index_);
      const std::string type_name = join_tokens(tokens_.between(index_ + 1, close));
      index_ = close + 1;
      if (word.is("sizeof")) return get_type_size(type_name);
      const NumberType* const type = find_number_type(type_name);
      has_failed_ |= type == nullptr;
      return type ? parse_cast_operand(*type, depth) : std::nullopt;
    }
    while (tokens_[index_].is("::") && tokens_[index_ + 1].is_word()) index_ += 2;
    const auto name = tokens_.between(first, index_);
    if (!tokens_[index_].is("(")) return evaluate_name_(name);
    if (const NumberType* type = find_number_type(join_tokens(name)))
      return parse_cast_operand(*type, depth);
    index_ = tokens_.after(index_);
    return {};
  }

  Tokens tokens_;
  const NameEvaluator& evaluate_name_;
  std::size_t index_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::string Number::format_value() const {
  if (!type->is_floating()) return std::to_string(integer);
  const std::string text = fmt::format("{}", real);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::optional<Number> convert_number(const Number& number, const NumberType& type) {
  const bool is_real = number.type->is_floating();
  if (is_real && !std::isfinite(number.real)) return {};
  if (type.is_floating())
    return Number{&type, 0, is_real ? number.real : static_cast<double>(number.integer)};
  if (type.name == "bool") return Number{&type, number.is_nonzero()};
  if (is_real && std::abs(number.real) >= 0x1p63) return {};
  const std::int64_t value = is_real ? static_cast<std::int64_t>(number.real) : number.integer;
  const int value_bits = std::min(8 * type.byte_count - !type.is_unsigned, 63);
  const std::int64_t high_bits = value >> value_bits;
  if (high_bits != 0 && (type.is_unsigned || high_bits != -1)) return {};
  return Number{&type, value};
}

std::optional<Number> evaluate_expression(std::span<const Token> tokens,
                                          const NameEvaluator& evaluate_name) {
  return Parser(tokens, evaluate_name).parse_all();
}

}  // namespace cutune::compile
