#include "report/cpp_expression.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "report/cpp_text.h"
#include "space/expr/evaluator.h"
#include "space/expr/operators.h"
#include "space/expr/program.h"
#include "support/error.h"

namespace cutune {
namespace {

using language::Node;
using language::Op;

/// A comparison chain repeats its inner operands, so nested chains grow exponentially.
constexpr std::size_t max_code_bytes = 1 << 16;
/// Compilers limit nested parentheses, Clang to 256.
constexpr std::size_t max_code_depth = 128;
constexpr std::uint64_t max_folding_steps = 1'000'000;

struct Untranslatable : std::exception {};

std::string_view get_function_name(Op op) {
  static const std::map<Op, std::string_view> names{
      {Op::add, "add"},
      {Op::subtract, "subtract"},
      {Op::multiply, "multiply"},
      {Op::divide, "divide"},
      {Op::floor_divide, "floor_divide"},
      {Op::ceil_divide, "ceil_divide"},
      {Op::modulo, "modulo"},
      {Op::power, "power"},
      {Op::shift_left, "shift_left"},
      {Op::shift_right, "shift_right"},
      {Op::bit_and, "bitwise_and"},
      {Op::bit_or, "bitwise_or"},
      {Op::bit_xor, "bitwise_xor"},
      {Op::minimum, "minimum"},
      {Op::maximum, "maximum"},
      {Op::less, "less"},
      {Op::less_equal, "less_equal"},
      {Op::greater, "greater"},
      {Op::greater_equal, "greater_equal"},
      {Op::equal, "equal"},
      {Op::not_equal, "not_equal"},
      {Op::negate, "negate"},
      {Op::invert, "invert"},
      {Op::logical_not, "logical_not"},
      {Op::abs, "absolute"},
      {Op::to_bool, "to_bool"},
      {Op::to_float, "to_float"},
      {Op::truncate, "round_toward_zero"},
      {Op::round, "round_to_even"},
      {Op::ceil, "round_up"},
      {Op::floor, "round_down"},
  };
  const auto found = names.find(op);
  if (found == names.end()) throw Untranslatable();
  return found->second;
}

std::string translate_constant(const Value& value) {
  const std::optional<double> number = to_real(value);
  if (!number || !std::isfinite(*number)) throw Untranslatable();
  return std::holds_alternative<double>(value.data)
             ? fmt::format("real({})", format_literal(value, CppType::real))
             : fmt::format("integer({})", format_literal(value, CppType::integer));
}

std::string check_length(std::string code) {
  if (code.size() > max_code_bytes) throw Untranslatable();
  return code;
}

std::size_t get_nesting_depth(std::string_view code) {
  std::size_t depth = 0;
  std::size_t max_depth = 0;
  for (const char character : code) {
    if (character == '(') max_depth = std::max(max_depth, ++depth);
    if (character == ')') --depth;
  }
  return max_depth;
}

/// The C++ evaluates every operand. That equals Python's short circuit, since an error is a value.
class Translator {
 public:
  Translator(const language::Slots& constants, const CppBindings& bindings)
      : constants_(constants), bindings_(bindings) {}

  std::string translate(const Node& node) const {
    if (const Value* constant = find_constant(node)) return translate_constant(*constant);
    switch (node.kind) {
      case Node::Kind::variable:
        if (!bindings_.contains(node.name)) throw Untranslatable();
        return bindings_.at(node.name);
      case Node::Kind::operation:
        if (node.op == Op::plus) return translate(node.operands[0]);
        if (is_unary(node.op)) return translate_call(get_function_name(node.op), node.operands);
        return translate_binary(node.op, node.operands[0], node.operands[1]);
      case Node::Kind::chain:
        return translate_chain(node);
      case Node::Kind::conjunction:
      case Node::Kind::disjunction:
        return translate_logical(node);
      case Node::Kind::conditional:
        if (const Value* condition = find_constant(node.operands[0]))
          return translate(node.operands[language::truthy(*condition) ? 1 : 2]);
        return translate_call("choose", node.operands);
      default:
        throw Untranslatable();
    }
  }

 private:
  const Value* find_constant(const Node& node) const {
    if (node.kind == Node::Kind::literal) return &node.value;
    return node.kind == Node::Kind::variable ? constants_[node.slot] : nullptr;
  }

  std::string translate_list(const std::vector<Node>& nodes) const {
    std::string code;
    for (const Node& node : nodes) {
      code += (code.empty() ? "" : ", ") + translate(node);
      code = check_length(std::move(code));
    }
    return code;
  }

  std::string translate_call(std::string_view function, const std::vector<Node>& operands) const {
    return fmt::format("{}({})", function, translate_list(operands));
  }

  std::string translate_binary(Op op, const Node& left, const Node& right) const {
    if (op == Op::in) return translate_membership(left, right);
    if (op == Op::not_in) return fmt::format("logical_not({})", translate_membership(left, right));
    const std::string left_code = translate(left);
    return check_length(
        fmt::format("{}({}, {})", get_function_name(op), left_code, translate(right)));
  }

  std::string translate_membership(const Node& item, const Node& container) const {
    std::string items;
    const Value* constant = find_constant(container);
    if (const auto* list = constant ? std::get_if<Value::List>(&constant->data) : nullptr) {
      for (const Value& value : *list) {
        // `item` is a number, which equals no string or list.
        if (to_real(value)) items += (items.empty() ? "" : ", ") + translate_constant(value);
      }
    } else if (container.kind == Node::Kind::list) {
      items = translate_list(container.operands);
    } else {
      throw Untranslatable();
    }
    // C++ has no empty array. An error in `item` must still propagate.
    if (items.empty()) return fmt::format("choose({}, integer(0), integer(0))", translate(item));
    return check_length(fmt::format("is_in({}, {{{}}})", translate(item), items));
  }

  std::string translate_chain(const Node& node) const {
    std::string code;
    for (std::size_t index = 0; index < node.links.size(); ++index) {
      const std::string link =
          translate_binary(node.links[index], node.operands[index], node.operands[index + 1]);
      code = index == 0 ? link : check_length(fmt::format("logical_and({}, {})", code, link));
    }
    return code;
  }

  std::string translate_logical(const Node& node) const {
    const bool is_disjunction = node.kind == Node::Kind::disjunction;
    if (const Value* left = find_constant(node.operands[0]))
      return translate(node.operands[language::truthy(*left) == is_disjunction ? 0 : 1]);
    return translate_call(is_disjunction ? "logical_or" : "logical_and", node.operands);
  }

  const language::Slots& constants_;
  const CppBindings& bindings_;
};

}  // namespace

std::optional<std::string> translate_expression(const std::string& text, const Scope& constants,
                                                const CppBindings& bindings) {
  try {
    const language::Program program(text, "size_rules");
    // An unknown name matters only in a branch that the constants do not rule out.
    std::vector<std::string> unfolded_names;
    for (const std::string& name : program.names) {
      if (bindings.contains(name) || !constants.contains(name)) unfolded_names.push_back(name);
    }
    const language::Slots slots = program.bind(constants, unfolded_names);
    language::Budget budget(max_folding_steps);
    std::string code = Translator(slots, bindings)
                           .translate(language::fold_constants(program.root, slots, budget));
    if (get_nesting_depth(code) > max_code_depth) return std::nullopt;
    return code;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Untranslatable&) {
    return std::nullopt;
  }
}

}  // namespace cutune
