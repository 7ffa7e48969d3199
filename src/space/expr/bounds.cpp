#include "space/expr/bounds.h"

#include <algorithm>

#include "core/number.h"

namespace cutune::language {
namespace {

using Kind = Node::Kind;

constexpr Interval either_truth = {0, 1};

/// Doubles round large ints, so a large number gets a margin far wider than that rounding.
Bounds around(Number number) {
  if (!number.valid() || !std::isfinite(number.real())) return std::nullopt;
  const double size = std::fabs(number.real());
  const double margin = size < 0x1p48 ? 0 : size * 0x1p-40;
  return Interval{number.real() - margin, number.real() + margin};
}

/// Correct for an operation that is monotonic in each operand.
template <Op Monotonic>
Bounds at_corners(Interval a, Interval b) {
  const auto at = [](double x, double y) {
    return around(apply(Monotonic, Number::of_float(x), Number::of_float(y)));
  };
  return hull(hull(at(a.low, b.low), at(a.low, b.high)),
              hull(at(a.high, b.low), at(a.high, b.high)));
}

Interval get_bool(bool possibly, bool surely) { return {surely ? 1.0 : 0.0, possibly ? 1.0 : 0.0}; }

Bounds operation(Op op, const Bounds& left, const Bounds& right) {
  if (!left || !right) return std::nullopt;
  const Interval a = *left;
  const Interval b = *right;
  switch (op) {
    case Op::add:
      return at_corners<Op::add>(a, b);
    case Op::subtract:
      return at_corners<Op::subtract>(a, b);
    case Op::multiply:
      return at_corners<Op::multiply>(a, b);
    case Op::minimum:
      return at_corners<Op::minimum>(a, b);
    case Op::maximum:
      return at_corners<Op::maximum>(a, b);
    case Op::negate:
      return Interval{-a.high, -a.low};
    case Op::divide:
      return b.surely_true() ? at_corners<Op::divide>(a, b) : std::nullopt;
    case Op::floor_divide:
      return b.surely_true() ? at_corners<Op::floor_divide>(a, b) : std::nullopt;
    case Op::ceil_divide:
      return b.surely_true() ? at_corners<Op::ceil_divide>(a, b) : std::nullopt;
    case Op::power:
      return a.low > 0 ? at_corners<Op::power>(a, b) : std::nullopt;
    case Op::modulo:
      if (a.low >= 0 && a.high < b.low) return a;
      return b.low > 0 ? Bounds({0, b.high}) : std::nullopt;
    case Op::less:
      return get_bool(a.low < b.high, a.high < b.low);
    case Op::less_equal:
      return get_bool(a.low <= b.high, a.high <= b.low);
    case Op::greater:
      return operation(Op::less, b, a);
    case Op::greater_equal:
      return operation(Op::less_equal, b, a);
    case Op::equal:
      return get_bool(a.low <= b.high && b.low <= a.high, a.low == b.high && b.low == a.high);
    case Op::not_equal: {
      const Bounds equal = operation(Op::equal, a, b);
      return operation(Op::logical_not, equal, equal);
    }
    case Op::logical_not:
      return get_bool(!a.surely_true(), a.surely_false());
    default:
      return std::nullopt;
  }
}

Bounds chain(const Node& node, std::span<const Bounds> variables) {
  Bounds left = compute_bounds(node.operands[0], variables);
  for (std::size_t k = 0; k < node.links.size(); ++k) {
    const Bounds right = compute_bounds(node.operands[k + 1], variables);
    const Bounds link = operation(node.links[k], left, right);
    if (!link || link->surely_false()) return link;
    left = right;
  }
  return either_truth;
}

Bounds choice(const Node& node, std::span<const Bounds> variables) {
  const Bounds condition = compute_bounds(node.operands[0], variables);
  if (!condition) return std::nullopt;
  const auto if_true = [&] {
    return node.kind == Kind::disjunction ? condition : compute_bounds(node.operands[1], variables);
  };
  const auto if_false = [&] {
    return node.kind == Kind::conjunction ? Bounds({0, 0})
                                          : compute_bounds(node.operands.back(), variables);
  };
  if (condition->surely_true()) return if_true();
  return condition->surely_false() ? if_false() : hull(if_true(), if_false());
}

}  // namespace

Bounds compute_bounds(const Value& value) { return around(to_number(value)); }

Bounds hull(const Bounds& a, const Bounds& b) {
  if (!a || !b) return std::nullopt;
  return Interval{std::min(a->low, b->low), std::max(a->high, b->high)};
}

Bounds compute_bounds(const Node& node, std::span<const Bounds> variables) {
  switch (node.kind) {
    case Kind::literal:
      return compute_bounds(node.value);
    case Kind::variable:
      return variables[node.slot];
    case Kind::operation: {
      const Bounds left = compute_bounds(node.operands[0], variables);
      return operation(node.op, left,
                       is_unary(node.op) ? left : compute_bounds(node.operands[1], variables));
    }
    case Kind::chain:
      return chain(node, variables);
    case Kind::conjunction:
    case Kind::disjunction:
    case Kind::conditional:
      return choice(node, variables);
    default:
      return std::nullopt;
  }
}

}  // namespace cutune::language
