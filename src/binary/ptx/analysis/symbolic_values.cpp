#include "binary/ptx/analysis/symbolic_values.h"

#include <algorithm>
#include <cstring>

namespace cutune::binary::ptx {
namespace {

using Result = std::optional<SymbolicValue>;

constexpr std::size_t max_opaque_term_count = 16;

SymbolicValue make_constant(std::int64_t value) { return {LaunchPolynomial::make_constant(value)}; }

bool is_constant(const SymbolicValue& value) {
  return value.opaque_terms.empty() && value.polynomial.is_constant();
}

Result add(const Result& left, const Result& right) {
  if (!left || !right) return std::nullopt;
  SymbolicValue sum{left->polynomial + right->polynomial, left->opaque_terms};
  sum.opaque_terms.insert(right->opaque_terms.begin(), right->opaque_terms.end());
  return sum;
}

Result multiply(const Result& left, const Result& right) {
  if (!left || !right || (!left->opaque_terms.empty() && !is_constant(*right)) ||
      (!right->opaque_terms.empty() && !is_constant(*left)))
    return std::nullopt;
  return SymbolicValue{left->polynomial * right->polynomial,
                       left->opaque_terms.empty() ? right->opaque_terms : left->opaque_terms};
}

class Evaluator {
 public:
  Evaluator(const KernelGraph& graph, const std::vector<KernelArgument>& arguments,
            const std::vector<LaunchIntervals>& launches)
      : graph_(graph),
        arguments_(arguments),
        launches_(launches),
        values_(graph.get_values().size()),
        is_used_as_opaque_(values_.size()) {}

  SymbolicValues run() {
    for (ValueId id = 0; id < values_.size(); ++id) {
      const NamedValue& value = graph_.get_values()[id];
      if (value.kind != NamedValue::Kind::special_register) continue;
      if (const std::optional<std::size_t> variable = find_launch_variable(value.name))
        values_[id] = {LaunchPolynomial::make_variable(*variable)};
    }
    std::vector<Result> results(graph_.get_operations().size());
    for_each_reachable_operation(graph_, [&](const Operation& operation) {
      if (operation.results.size() != 1) return;
      const ValueId id = operation.results.front();
      const NamedValue& destination = graph_.get_values()[id];
      if (destination.kind != NamedValue::Kind::virtual_register) return;
      const int bit_count = 8 * get_type_size(destination.declaration->get_type());
      Result result = evaluate(operation, bit_count);
      if (!result || result_bit_count_ != bit_count || result->polynomial.is_too_large() ||
          result->opaque_terms.size() > max_opaque_term_count)
        return;
      result->polynomial = result->polynomial.truncate(bit_count);
      // A register that was read before its definition must stay opaque.
      if (find_sole_result(graph_, operation) && !is_used_as_opaque_[id]) values_[id] = result;
      results[&operation - graph_.get_operations().data()] = std::move(result);
    });
    return {std::move(values_), std::move(results)};
  }

 private:
  Result read_operand(const Operation& operation, std::size_t index) {
    const std::vector<Operand>& operands = operation.instruction->operands;
    if (index >= operands.size()) return std::nullopt;
    const Operand& operand = operands[index];
    if (operand.kind == Operand::Kind::number) {
      const std::optional<std::int64_t> number = parse_integer(operand.text);
      return number ? Result(make_constant(*number)) : std::nullopt;
    }
    const std::optional<ValueId> id = graph_.find_value(operation, operand);
    // A selector, as in `%r1.b0`, reads a part of the register.
    if (!id || operand.kind != Operand::Kind::name || graph_.get_values()[*id].name != operand.text)
      return std::nullopt;
    if (values_[*id]) return add(values_[*id], make_constant(operand.offset));
    is_used_as_opaque_[*id] = true;
    return SymbolicValue{.opaque_terms = {*id}};
  }

  /// Widening keeps a polynomial only if its value fits the narrow type.
  Result extend(Result value, IntegerType type) const {
    if (!value) return value;
    value->polynomial = value->polynomial.truncate(type.bit_count);
    for (const LaunchIntervals& launch : launches_) {
      const Interval exact = evaluate_polynomial(value->polynomial, launch);
      const Interval stored = exact.convert_to(type);
      if (!value->opaque_terms.empty() || stored.min != exact.min || stored.max != exact.max)
        return std::nullopt;
    }
    return value;
  }

  Result read_argument(const Operation& load, IntegerType type) const {
    const Operand& address = load.instruction->operands[1].items.front();
    const std::optional<ValueId> id = graph_.find_value(load, address);
    if (!id || graph_.get_values()[*id].kind != NamedValue::Kind::kernel_parameter ||
        graph_.get_values()[*id].parameter_index >= arguments_.size())
      return std::nullopt;
    const auto& [bytes, unknown_bytes] = arguments_[graph_.get_values()[*id].parameter_index];
    const auto offset = static_cast<std::size_t>(address.offset);
    const auto size = static_cast<std::size_t>(type.bit_count / 8);
    if (offset > bytes.size() || size > bytes.size() - offset ||
        unknown_bytes.find_first_not_of('\0', offset) < offset + size)
      return std::nullopt;
    std::int64_t value = 0;
    std::memcpy(&value, &bytes[offset], size);
    return make_constant(
        static_cast<std::int64_t>(Interval::make_point(value).convert_to(type).min));
  }

  /// Also sets `result_bit_count_`.
  Result evaluate(const Operation& operation, int register_bit_count) {
    const Instruction& instruction = *operation.instruction;
    const std::vector<std::string>& modifiers = instruction.modifiers;
    const auto type = modifiers.empty() ? std::nullopt : parse_integer_type(modifiers.back());
    if (!type || modifiers.size() > 2) return std::nullopt;
    result_bit_count_ = type->bit_count;
    const std::string form = instruction.opcode + (modifiers.size() > 1 ? "." + modifiers[0] : "");
    const auto read = [&](std::size_t index) { return read_operand(operation, index); };
    if (form == "ld.param" && operation.is_parameter_access()) {
      // A load extends its value to the register's width.
      result_bit_count_ = std::clamp(register_bit_count, type->bit_count, 64);
      return read_argument(operation, *type);
    }
    if (form == "mov") return read(1);
    if (form == "add") return add(read(1), read(2));
    if (form == "neg") return multiply(read(1), make_constant(-1));
    if (form == "sub") return add(read(1), multiply(read(2), make_constant(-1)));
    if (form == "mul.lo") return multiply(read(1), read(2));
    if (form == "mad.lo") return add(multiply(read(1), read(2)), read(3));
    if (form == "mul.wide" || form == "mad.wide") {
      result_bit_count_ *= 2;
      const Result product = multiply(extend(read(1), *type), extend(read(2), *type));
      return form == "mul.wide" ? product : add(product, read(3));
    }
    if (form == "shl" && instruction.operands.size() == 3) {
      const std::int64_t shift = parse_integer(instruction.operands[2].text).value_or(-1);
      if (shift < 0 || shift >= type->bit_count) return std::nullopt;
      return multiply(read(1), make_constant(std::int64_t{1} << shift));
    }
    if (instruction.opcode != "cvt" || modifiers.size() != 2) return std::nullopt;
    const std::optional<IntegerType> target = parse_integer_type(modifiers[0]);
    if (!target) return std::nullopt;
    result_bit_count_ = target->bit_count;
    return target->bit_count > type->bit_count ? extend(read(1), *type) : read(1);
  }

  const KernelGraph& graph_;
  const std::vector<KernelArgument>& arguments_;
  const std::vector<LaunchIntervals>& launches_;
  std::vector<Result> values_;
  std::vector<bool> is_used_as_opaque_;
  int result_bit_count_ = 0;
};

}  // namespace

std::optional<ValueId> find_sole_result(const KernelGraph& graph, const Operation& operation) {
  if (operation.results.size() != 1 || operation.instruction->guard) return std::nullopt;
  const NamedValue& value = graph.get_values()[operation.results.front()];
  const Operand& destination = operation.instruction->operands.front();
  if (value.kind != NamedValue::Kind::virtual_register || value.definitions.size() != 1 ||
      destination.kind != Operand::Kind::name || destination.text != value.name)
    return std::nullopt;
  return operation.results.front();
}

SymbolicValues compute_symbolic_values(const KernelGraph& graph,
                                       const std::vector<KernelArgument>& arguments,
                                       const std::vector<LaunchIntervals>& launches) {
  return Evaluator(graph, arguments, launches).run();
}

}  // namespace cutune::binary::ptx
