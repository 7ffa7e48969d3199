#include "space/expr/evaluator.h"

#include <algorithm>

#include "space/expr/operators.h"

namespace cutune::language {
namespace {

using Kind = Node::Kind;

class Evaluator {
 public:
  Evaluator(Slots& slots, Budget& budget) : slots_(slots), budget_(budget) {}

  Value get_value(const Node& node) {
    position_ = node.position;
    budget_.spend(1);
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::literal:
        return copy_value(node.value, budget_);
      case Kind::variable:
        return copy_value(*slots_[node.slot], budget_);
      case Kind::operation:
      case Kind::index:
        return operation(node);
      case Kind::chain:
        return {chain_holds(node)};
      case Kind::conjunction:
      case Kind::disjunction: {
        Value left = get_value(operands[0]);
        if (truthy(left) == (node.kind == Kind::disjunction)) return left;
        return get_value(operands[1]);
      }
      case Kind::conditional:
        return get_value(operands[truthy(get_value(operands[0])) ? 1 : 2]);
      case Kind::list:
        return {list_values(operands)};
      case Kind::call:
        return call(node);
      default:
        return comprehension(node, std::nullopt);
    }
  }

  /// The text offset of the current operation.
  std::size_t position() const { return position_; }

 private:
  /// Returns the value of `node`, using `storage` only if the value must be computed.
  const Value& view(const Node& node, Value& storage) {
    if (node.kind == Kind::literal) return node.value;
    if (node.kind == Kind::variable) return *slots_[node.slot];
    return storage = get_value(node);
  }

  Value::List list_values(const std::vector<Node>& nodes) {
    budget_.spend(nodes.size() * steps_per_item);
    Value::List values;
    values.reserve(nodes.size());
    for (const Node& node : nodes) values.push_back(get_value(node));
    return values;
  }

  Value operation(const Node& node) {
    Value left_storage, right_storage;
    const Value& left = view(node.operands[0], left_storage);
    const Value& right = node.operands.size() > 1 ? view(node.operands[1], right_storage) : left;
    position_ = node.position;
    return node.kind == Kind::index ? item_at(left, right, budget_)
                                    : operate(node.op, left, right, budget_);
  }

  bool chain_holds(const Node& node) {
    Value left = get_value(node.operands[0]);
    for (std::size_t k = 0; k < node.links.size(); ++k) {
      Value right = get_value(node.operands[k + 1]);
      position_ = node.position;
      if (!truthy(operate(node.links[k], left, right, budget_))) return false;
      left = std::move(right);
    }
    return true;
  }

  Value call(const Node& node) {
    Value::List arguments;
    if (node.operands.size() == 1 && node.operands[0].kind == Kind::generator) {
      arguments.push_back(comprehension(node.operands[0], node.function->decided_by));
    } else {
      arguments = list_values(node.operands);
    }
    position_ = node.position;
    return std::get<Function::Body>(node.function->action)(arguments, budget_);
  }

  Value comprehension(const Node& node, std::optional<bool> decided_by) {
    Value::List items;
    collect(node.operands, decided_by, items);
    return {std::move(items)};
  }

  /// Returns false once an item has short-circuited the result.
  bool collect(std::span<const Node> clauses, std::optional<bool> decided_by, Value::List& items) {
    const Node& clause = clauses.front();
    if (clauses.size() == 1) {
      budget_.spend(steps_per_item);
      check_list_length(items.size() + 1);
      items.push_back(get_value(clause));
      return decided_by != truthy(items.back());
    }
    const std::span<const Node> inner = clauses.subspan(1);
    if (clause.kind != Kind::loop)
      return !truthy(get_value(clause)) || collect(inner, decided_by, items);

    Value storage;
    const Value& source = view(clause.operands[0], storage);
    position_ = clause.position;
    for (const Value& item : as_list(source)) {
      budget_.spend(1);
      slots_[clause.slot] = &item;
      if (!collect(inner, decided_by, items)) return false;
    }
    return true;
  }

  Slots& slots_;
  Budget& budget_;
  std::size_t position_ = 0;
};

/// `known` marks the slots that have a value. Loops add their own.
bool is_constant(const Node& node, std::vector<bool>& known) {
  if (node.kind == Kind::variable) return known[node.slot];
  if (node.kind == Kind::loop) known[node.slot] = true;
  return std::ranges::all_of(node.operands,
                             [&](const Node& operand) { return is_constant(operand, known); });
}

void fold(Node& node, const std::vector<bool>& bound, Slots& slots, Budget& budget) {
  if (node.kind == Kind::literal || node.kind == Kind::variable) return;
  if (std::vector<bool> known = bound; node.kind == Kind::loop || !is_constant(node, known)) {
    for (Node& operand : node.operands) fold(operand, bound, slots, budget);
    return;
  }
  try {
    node = {
        .kind = Kind::literal, .position = node.position, .value = evaluate(node, slots, budget)};
  } catch (const EvaluationError&) {
    return;
  }
}

}  // namespace

Value evaluate(const Node& node, Slots& slots, Budget& budget) {
  Evaluator evaluator(slots, budget);
  try {
    return evaluator.get_value(node);
  } catch (EvaluationError& fault) {
    fault.position = evaluator.position();
    throw;
  }
}

Node fold_constants(Node node, const Slots& slots, Budget& budget) {
  Slots scratch = slots;
  fold(node, std::vector<bool>(slots.begin(), slots.end()), scratch, budget);
  return node;
}

}  // namespace cutune::language
