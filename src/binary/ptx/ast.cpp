#include "binary/ptx/ast.h"

#include <algorithm>
#include <charconv>

namespace cutune::binary::ptx {

bool Instruction::has_modifier(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

std::string Instruction::get_mnemonic() const {
  std::string mnemonic = opcode;
  for (const std::string& modifier : modifiers) mnemonic.append(".").append(modifier);
  return mnemonic;
}

std::string_view Variable::get_type() const {
  for (const std::string& candidate : attributes) {
    if (get_type_size(candidate) > 0 || candidate == "pred") return candidate;
  }
  return "";
}

std::optional<std::int64_t> Variable::get_byte_size() const {
  std::int64_t size = get_type_size(get_type());
  for (const std::string& candidate : attributes) {
    if (candidate == "v2" || candidate == "v4" || candidate == "v8") size *= candidate[1] - '0';
  }
  for (const std::string& dimension : dimensions) {
    const std::optional<std::int64_t> length = parse_integer(dimension);
    if (!length || *length < 0 || __builtin_mul_overflow(size, *length, &size)) return std::nullopt;
  }
  return size;
}

const Directive* Function::find_directive(std::string_view directive_name) const {
  const auto found = std::ranges::find(directives, directive_name, &Directive::name);
  return found == directives.end() ? nullptr : &*found;
}

const Function* Module::find_function(std::string_view name) const {
  const Function* found = nullptr;
  for (const Item& item : items) {
    const auto* function = std::get_if<Function>(&item);
    if (function && function->name == name && (!found || function->body)) found = function;
  }
  return found;
}

const Variable* Module::find_variable(std::string_view name) const {
  const Variable* found = nullptr;
  for (const Item& item : items) {
    const auto* variable = std::get_if<Variable>(&item);
    if (variable && variable->name == name) found = variable;
  }
  return found;
}

std::string_view get_name(const Item& item) {
  if (const auto* function = std::get_if<Function>(&item)) return function->name;
  if (const auto* variable = std::get_if<Variable>(&item)) return variable->name;
  return "";
}

int get_type_size(std::string_view type) {
  if (type == "tf32") return 4;
  int lane_count = 1;
  if (type.ends_with("x2")) {
    lane_count = 2;
    type.remove_suffix(2);
  }
  if (type == "bf16") return 2 * lane_count;
  if (type.empty() || !std::string_view("bsuf").contains(type.front())) return 0;
  for (const int bit_count : {8, 16, 32, 64, 128}) {
    if (type.substr(1) == std::to_string(bit_count)) return bit_count / 8 * lane_count;
  }
  return 0;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  if (text.ends_with('U')) text.remove_suffix(1);
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char prefix = text[1];
    base = prefix == 'x' || prefix == 'X' ? 16 : prefix == 'b' || prefix == 'B' ? 2 : 8;
    text.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - value : value);
}

}  // namespace cutune::binary::ptx
