#include "binary/ptx/analysis/compared_constants.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

namespace cutune::binary::ptx {
namespace {

/// It passes on its source, or a part of its bits.
bool is_copy(const Operation& operation) {
  constexpr std::array opcodes{"abs", "and", "bfe", "cvt", "mov", "prmt"};
  return std::ranges::contains(opcodes, operation.instruction->opcode);
}

std::vector<bool> find_loaded_values(const KernelGraph& graph) {
  std::vector<bool> is_loaded(graph.get_values().size());
  for (const Operation& operation : graph.get_operations()) {
    if (operation.instruction->opcode != "ld" || operation.is_parameter_access()) continue;
    for (const ValueId result : operation.results) is_loaded[result] = true;
  }
  propagate_forward(graph, is_loaded, is_copy);
  return is_loaded;
}

/// The bits of a literal or of a scalar argument, also behind one `mov` or integer conversion.
std::optional<std::int64_t> find_constant_bits(const KernelGraph& graph,
                                               const std::vector<KernelArgument>& arguments,
                                               const Operation& user, const Operand& operand,
                                               int depth = 0) {
  constexpr int max_depth = 2;
  const std::string& text = operand.text;
  if (operand.kind == Operand::Kind::number) {
    const bool is_float = text.starts_with("0f") || text.starts_with("0d");
    return is_float ? std::strtoull(text.c_str() + 2, nullptr, 16) : parse_integer(text);
  }
  const std::optional<ValueId> id = graph.find_value(user, operand);
  if (!id || depth > max_depth || graph.get_values()[*id].definitions.size() != 1)
    return std::nullopt;
  const Operation& definition = graph.get_operations()[graph.get_values()[*id].definitions.front()];
  const Instruction& instruction = *definition.instruction;
  if (definition.results.size() != 1 || instruction.operands.size() != 2) return std::nullopt;
  const Operand& source = instruction.operands.back();
  if (instruction.opcode == "mov" ||
      (instruction.opcode == "cvt" && instruction.modifiers.size() == 2))
    return find_constant_bits(graph, arguments, definition, source, depth + 1);
  const std::optional<ValueId> parameter = graph.find_value(definition, source);
  if (!definition.is_parameter_access() || !parameter) return std::nullopt;
  const NamedValue& value = graph.get_values()[*parameter];
  if (value.kind != NamedValue::Kind::kernel_parameter || value.parameter_index >= arguments.size())
    return std::nullopt;
  const std::string& bytes = arguments[value.parameter_index].bytes;
  const auto offset = static_cast<std::size_t>(source.items.front().offset);
  std::int64_t bits = 0;
  const auto size = std::min<std::size_t>(definition.accesses.front().byte_count, sizeof bits);
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  std::memcpy(&bits, &bytes[offset], size);
  return bits;
}

template <typename Number>
void add_once(std::vector<Number>& numbers, Number number) {
  const auto get_bits = [](Number it) { return std::bit_cast<std::uint64_t>(it); };
  if (!std::ranges::contains(numbers, get_bits(number), get_bits)) numbers.push_back(number);
}

void add_constant(ComparedConstants& constants, const Instruction& comparison, std::int64_t bits) {
  const std::string& relation = comparison.modifiers.front();
  const bool is_equality = relation.starts_with("eq") || relation.starts_with("ne");
  const std::string& type = comparison.modifiers.back();
  if (type == "f32" || type == "f64") {
    const double number = type == "f64" ? std::bit_cast<double>(bits)
                                        : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (is_equality) add_once(constants.floats, number);
    // isnan and isfinite compile to an order relation with infinity.
    if (!is_equality && std::isinf(number)) add_once<double>(constants.floats, NAN);
  } else if (const int size = get_type_size(type); is_equality && size > 0 && size <= 8) {
    const int shift = 64 - 8 * size;
    add_once(constants.integers, bits << shift >> shift);
  }
}

}  // namespace

ComparedConstants find_compared_constants(const KernelGraph& graph,
                                          const std::vector<KernelArgument>& arguments) {
  const std::vector<bool> is_loaded = find_loaded_values(graph);
  ComparedConstants constants;
  for (const Operation& operation : graph.get_operations()) {
    const Instruction& instruction = *operation.instruction;
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.opcode != "setp" || operands.size() < 3 || instruction.modifiers.empty())
      continue;
    for (const std::size_t index : {1, 2}) {
      const std::optional<ValueId> id = graph.find_value(operation, operands[index]);
      if (!id || !is_loaded[*id]) continue;
      if (operands[1] == operands[2]) add_once<double>(constants.floats, NAN);
      if (const auto bits = find_constant_bits(graph, arguments, operation, operands[3 - index]))
        add_constant(constants, instruction, *bits);
    }
  }
  return constants;
}

}  // namespace cutune::binary::ptx
