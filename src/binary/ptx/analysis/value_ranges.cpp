#include "binary/ptx/analysis/value_ranges.h"

namespace cutune::binary::ptx {
namespace {

constexpr Interval any_predicate{0, 1};

Interval negate_predicate(const Interval& predicate) {
  return {1 - predicate.max, 1 - predicate.min};
}

Interval compare_less(const Interval& left, const Interval& right) {
  return {left.max < right.min, left.min < right.max};
}

Interval compare(std::string_view comparison, const Interval& left, const Interval& right) {
  if (comparison == "lt" || comparison == "lo") return compare_less(left, right);
  if (comparison == "gt" || comparison == "hi") return compare_less(right, left);
  if (comparison == "ge" || comparison == "hs") return negate_predicate(compare_less(left, right));
  if (comparison == "le" || comparison == "ls") return negate_predicate(compare_less(right, left));
  const Interval is_equal{left.is_point() && right.is_point() && left.min == right.min,
                          left.min <= right.max && right.min <= left.max};
  if (comparison == "eq") return is_equal;
  return comparison == "ne" ? negate_predicate(is_equal) : any_predicate;
}

/// An instruction of two integer operands, which have been converted to its type.
Interval evaluate_binary(std::string_view form, const Interval& left, const Interval& right,
                         int bit_count) {
  if (form == "add") return left + right;
  if (form == "sub") return left + right * Interval::make_point(-1);
  if (form == "mul.lo" || form == "mul.wide") return left * right;
  if (form == "min") return {std::min(left.min, right.min), std::min(left.max, right.max)};
  if (form == "max") return {std::max(left.min, right.min), std::max(left.max, right.max)};
  if (form == "mul.hi") {
    const Interval product = left * right;
    if (product.is_unbounded()) return {};
    return {product.min >> bit_count, product.max >> bit_count};
  }
  if (right.is_point() && right.min >= 0 && right.min < bit_count) {
    const auto shift = static_cast<int>(right.min);
    if (form == "shl") return left * Interval::make_point(WideInteger{1} << shift);
    if (form == "shr") return {left.min >> shift, left.max >> shift};
  }
  if (left.min < 0 || right.min <= 0) return {};
  if (form == "div") return {left.min / right.max, left.max / right.min};
  if (form == "rem") return {0, right.max - 1};
  return {};
}

class RangeAnalysis {
 public:
  RangeAnalysis(const KernelGraph& graph, const SymbolicValues& symbolic,
                const LaunchIntervals& threads)
      : graph_(graph), ranges_(graph.get_values().size()) {
    for_each_reachable_operation(graph, [&](const Operation& operation) {
      const std::optional<ValueId> id = find_sole_result(graph, operation);
      if (!id || operation.function_index != 0) return;
      const std::optional<SymbolicValue>& value = symbolic.registers[*id];
      ranges_[*id] = value && value->opaque_terms.empty()
                         ? evaluate_polynomial(value->polynomial.substitute_global_index(), threads)
                         : evaluate(operation);
    });
  }

  Interval read_predicate(const Operation& operation, const Operand& operand) const {
    const Interval range = read(operation, operand);
    if (range.min < 0 || range.max > 1) return any_predicate;
    return operand.is_negated ? negate_predicate(range) : range;
  }

 private:
  Interval read(const Operation& operation, const Operand& operand) const {
    if (operand.kind == Operand::Kind::number) {
      const std::optional<std::int64_t> number = parse_integer(operand.text);
      return number ? Interval::make_point(*number) : Interval{};
    }
    const std::optional<ValueId> id = graph_.find_value(operation, operand);
    const bool is_whole_register = id && operand.kind == Operand::Kind::name &&
                                   operand.offset == 0 &&
                                   graph_.get_values()[*id].name == operand.text;
    return is_whole_register ? ranges_[*id] : Interval{};
  }

  Interval evaluate_logic(const Operation& operation) const {
    const Instruction& instruction = *operation.instruction;
    const Interval left = read_predicate(operation, instruction.operands[1]);
    const Interval right = read_predicate(operation, instruction.operands.back());
    if (instruction.opcode == "not") return negate_predicate(left);
    if (instruction.opcode == "and") return evaluate_binary("min", left, right, 1);
    return instruction.opcode == "or" ? evaluate_binary("max", left, right, 1) : any_predicate;
  }

  Interval evaluate(const Operation& operation) const {
    const Instruction& instruction = *operation.instruction;
    const auto& [guard, opcode, modifiers, operands] = instruction;
    if (modifiers.empty() || modifiers.size() > 2 || operands.size() < 2) return {};
    if (modifiers.back() == "pred" && modifiers.size() == 1) return evaluate_logic(operation);
    const std::optional<IntegerType> type = parse_integer_type(modifiers.back());
    if (!type) return {};
    const auto get = [&](std::size_t index) {
      return read(operation, operands[index]).convert_to(*type);
    };
    const std::string form = opcode + (modifiers.size() > 1 ? "." + modifiers[0] : "");
    if (opcode == "setp" && operands.size() == 3) return compare(modifiers[0], get(1), get(2));
    if (form == "mov") return get(1);
    if (opcode == "cvt" && modifiers.size() == 2) {
      const std::optional<IntegerType> target = parse_integer_type(modifiers[0]);
      return target ? get(1).convert_to(*target) : Interval{};
    }
    if (form == "mad.lo" && operands.size() == 4) return get(1) * get(2) + get(3);
    return operands.size() == 3 ? evaluate_binary(form, get(1), get(2), type->bit_count)
                                : Interval{};
  }

  const KernelGraph& graph_;
  std::vector<Interval> ranges_;
};

}  // namespace

std::vector<bool> find_reachable_blocks(const KernelGraph& graph, const SymbolicValues& symbolic,
                                        const LaunchIntervals& threads) {
  const RangeAnalysis analysis(graph, symbolic, threads);
  const FunctionGraph& kernel = graph.get_functions().front();
  const std::vector<BasicBlock>& blocks = kernel.control_flow.get_blocks();
  std::vector<bool> is_reached(blocks.size());
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    const std::size_t block = pending.back();
    pending.pop_back();
    if (is_reached[block]) continue;
    is_reached[block] = true;
    std::vector<std::size_t> successors = blocks[block].successors;
    if (successors.empty()) continue;
    const Operation& last = graph.get_operations()[kernel.block_operations[block].back()];
    const bool is_conditional =
        last.instruction->guard && (last.instruction_class == InstructionClass::branch ||
                                    last.instruction_class == InstructionClass::exit);
    if (is_conditional) {
      const Interval is_taken = analysis.read_predicate(last, *last.instruction->guard);
      if (is_taken.min == 1) successors.pop_back();
      if (is_taken.max == 0) successors = {block + 1};
    }
    pending.insert(pending.end(), successors.begin(), successors.end());
  }
  return is_reached;
}

}  // namespace cutune::binary::ptx
