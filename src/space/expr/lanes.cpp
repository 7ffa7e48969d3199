#include "space/expr/lanes.h"

#include <utility>

#include "space/expr/operators.h"

namespace cutune::language {
namespace {

using Kind = Node::Kind;

constexpr Number undecided = {Number::Kind::not_a_number, 0};

template <Op Fixed>
Lanes apply_to_lanes(Lanes left, Lanes right, Block& result) {
  const bool uniform = left.uniform && right.uniform;
  const std::size_t left_step = left.uniform ? 0 : 1;
  const std::size_t right_step = right.uniform ? 0 : 1;
  const Number* a = left.numbers;
  const Number* b = right.numbers;
  for (Number& number : std::span(result).first(uniform ? 1 : lane_count)) {
    number = apply(Fixed, *a, is_unary(Fixed) ? *a : *b);
    a += left_step;
    b += right_step;
  }
  return {result.data(), uniform};
}

template <std::size_t... Ops>
constexpr auto loop_for_each_op(std::index_sequence<Ops...> /*ops*/) {
  return std::array{&apply_to_lanes<static_cast<Op>(Ops)>...};
}

Lanes operate(Op op, Lanes left, Lanes right, Block& result) {
  static constexpr auto loops = loop_for_each_op(std::make_index_sequence<op_count>());
  return loops[static_cast<std::size_t>(op)](left, right, result);
}

bool any_lane_is(bool truth, Lanes lanes) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (lanes[lane].valid() && lanes[lane].truthy() == truth) return true;
  }
  return false;
}

Lanes select(Lanes condition, Lanes if_true, Lanes if_false, Block& result) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const Number test = condition[lane];
    result[lane] = !test.valid() ? test : test.truthy() ? if_true[lane] : if_false[lane];
  }
  return {result.data()};
}

}  // namespace

Lanes LaneEvaluator::evaluate(const Node& node, std::size_t spare) {
  if (const Value* value = constant(node)) return uniform(to_number(*value), spare);
  switch (node.kind) {
    case Kind::variable:
      return inputs_[node.slot];
    case Kind::operation: {
      const Lanes left = evaluate(node.operands[0], spare + 1);
      const Lanes right = is_unary(node.op) ? left : evaluate(node.operands[1], spare + 2);
      return operate(node.op, left, right, scratch(spare));
    }
    case Kind::chain:
      return chain(node, spare);
    case Kind::conjunction:
    case Kind::disjunction:
    case Kind::conditional:
      return choice(node, spare);
    case Kind::index:
      return lookup(node, spare);
    default:
      return uniform(undecided, spare);
  }
}

Lanes LaneEvaluator::chain(const Node& node, std::size_t spare) {
  Block& result = scratch(spare);
  result.fill(Number::of_bool(true));
  const Lanes so_far{result.data()};
  Lanes left = evaluate(node.operands[0], spare + 1);
  for (std::size_t k = 0; k < node.links.size(); ++k) {
    const Lanes right = evaluate(node.operands[k + 1], spare + 2);
    select(so_far, operate(node.links[k], left, right, scratch(spare + 3)), so_far, result);
    Block& kept = scratch(spare + 1);
    for (std::size_t lane = 0; lane < lane_count; ++lane) kept[lane] = right[lane];
    left = {kept.data()};
  }
  return so_far;
}

Lanes LaneEvaluator::choice(const Node& node, std::size_t spare) {
  const Lanes condition = evaluate(node.operands[0], spare + 1);
  Lanes if_true = condition;
  Lanes if_false = condition;
  if (node.kind != Kind::disjunction && any_lane_is(true, condition)) {
    if_true = evaluate(node.operands[1], spare + 2);
  }
  if (node.kind != Kind::conjunction && any_lane_is(false, condition)) {
    if_false = evaluate(node.operands.back(), spare + 3);
  }
  return select(condition, if_true, if_false, scratch(spare));
}

Lanes LaneEvaluator::lookup(const Node& node, std::size_t spare) {
  const Value* sequence = constant(node.operands[0]);
  const auto* list = sequence ? std::get_if<Value::List>(&sequence->data) : nullptr;
  if (!list) return uniform(undecided, spare);
  const Lanes indices = evaluate(node.operands[1], spare + 1);
  Block& result = scratch(spare);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const std::optional<std::size_t> place = find_index(indices[lane].get_integer(), list->size());
    result[lane] = indices[lane].integral() && place ? to_number((*list)[*place]) : undecided;
  }
  return {result.data()};
}

Lanes LaneEvaluator::uniform(Number number, std::size_t spare) {
  Block& block = scratch(spare);
  block[0] = number;
  return {block.data(), true};
}

Block& LaneEvaluator::scratch(std::size_t index) {
  if (index >= scratch_.size()) scratch_.resize(index + 1);
  return scratch_[index];
}

const Value* LaneEvaluator::constant(const Node& node) const {
  if (node.kind == Kind::literal) return &node.value;
  return node.kind == Kind::variable ? slots_[node.slot] : nullptr;
}

}  // namespace cutune::language
