#include "emulator/symbol_table.h"

#include <algorithm>

#include "core/rounding.h"

namespace cutune::test::emulator {
namespace {

constexpr Word max_alignment = 128;

Word allocate(Word& used_bytes, const ptx::Variable& variable) {
  Word alignment = ptx::get_type_size(variable.get_type());
  for (const std::string& attribute : variable.attributes) {
    if (attribute.starts_with("align ")) alignment = parse_literal(attribute.substr(6));
  }
  const Word address = round_up(used_bytes, alignment);
  used_bytes = address + variable.get_byte_size().value();
  return address;
}

std::optional<Slot> find_special_register(std::string_view name) {
  static const std::map<std::string_view, Slot> first_slots{
      {"%tid", slots::thread_index},
      {"%ntid", slots::block_dimensions},
      {"%ctaid", slots::block_index},
      {"%nctaid", slots::grid_dimensions},
      {"%laneid", slots::lane_index},
      {"%warpid", slots::warp_index},
      {"%dynamic_smem_size", slots::dynamic_shared_bytes}};
  const auto found = first_slots.find(name.substr(0, name.find('.')));
  if (found == first_slots.end()) return std::nullopt;
  return found->second + (name.contains('.') ? name.back() - 'x' : 0);
}

}  // namespace

Word parse_literal(std::string_view text) {
  if (text.starts_with("0f") || text.starts_with("0F") || text.starts_with("0d") ||
      text.starts_with("0D"))
    return std::stoull(std::string(text.substr(2)), nullptr, 16);
  if (text.starts_with('-')) return -parse_literal(text.substr(1));
  if (const auto value = ptx::parse_integer(text)) return *value;
  throw std::logic_error("the literal " + std::string(text) + " is not supported");
}

SymbolTable::SymbolTable(Program& program, const ptx::Module& module,
                         const VariableAddresses& addresses)
    : program_(program), module_(module) {
  for (const auto& [name, address] : addresses) locations_[name] = {Space::global, address};
}

void SymbolTable::declare(const std::string& key, const ptx::Variable& variable) {
  if (variable.space == "shared") {
    locations_[key] = {Space::shared,
                       reserved_shared_bytes + allocate(program_.static_shared_bytes, variable)};
  } else if (variable.space != "reg") {
    locations_[key] = {Space::local, allocate(program_.frame_bytes, variable)};
  }
}

void SymbolTable::enter_function(const ptx::Function& function) {
  function_name_ = function.name;
  const std::string prefix = function.name + "/";
  for (const ptx::Variable& parameter : function.parameters) {
    if (!function.is_kernel) {
      declare(prefix + parameter.name, parameter);
      continue;
    }
    const auto& bytes = program_.parameters.emplace_back(parameter.get_byte_size().value());
    locations_[prefix + parameter.name] = {Space::global, reinterpret_cast<Word>(bytes.data())};
  }
  for (const ptx::Variable& result : function.results) declare(prefix + result.name, result);
  for (const ptx::Statement& statement : *function.body) {
    if (const auto* variable = std::get_if<ptx::Variable>(&statement))
      declare(prefix + variable->name, *variable);
  }
}

void SymbolTable::place_dynamic_shared_memory() {
  constexpr Word alignment = 16;
  Word& byte_count = program_.static_shared_bytes;
  if (!dynamic_shared_addresses_.empty()) byte_count = round_up(byte_count, alignment);
  for (const Slot slot : dynamic_shared_addresses_)
    program_.initial_values[slot] += reserved_shared_bytes + byte_count;
  program_.frame_bytes += max_alignment - program_.frame_bytes % max_alignment;
}

Slot SymbolTable::add_register() {
  program_.initial_values.push_back(0);
  return program_.initial_values.size() - 1;
}

Slot SymbolTable::get_constant(Word value) {
  const auto [entry, is_new] = constants_.try_emplace(value);
  if (is_new) {
    entry->second = add_register();
    program_.initial_values.back() = value;
  }
  return entry->second;
}

std::optional<SymbolTable::Location> SymbolTable::find_location(const std::string& function_name,
                                                                const std::string& name) {
  if (const auto own = locations_.find(function_name + "/" + name); own != locations_.end())
    return own->second;
  if (!locations_.contains(name)) {
    const ptx::Variable* variable = module_.find_variable(name);
    if (!variable || variable->linkage == "extern") return std::nullopt;
    declare(name, *variable);
  }
  return locations_.at(name);
}

std::optional<SymbolTable::Location> SymbolTable::find_location(const std::string& name) {
  return find_location(function_name_, name);
}

Slot SymbolTable::get_slot(const ptx::Operand& operand) {
  const std::string& name = operand.text;
  if (operand.kind == ptx::Operand::Kind::number) return get_constant(parse_literal(name));
  if (operand.kind != ptx::Operand::Kind::name) throw std::logic_error("an operand is no scalar");
  if (name == "_") return slots::sink;
  if (name == "WARP_SZ") return get_constant(warp_size);
  if (const std::optional<Slot> slot = find_special_register(name)) return *slot;
  if (const auto location = find_location(name))
    return get_constant(location->address + operand.offset);
  if (module_.find_variable(name)) {
    dynamic_shared_addresses_.push_back(add_register());
    program_.initial_values.back() = operand.offset;
    return dynamic_shared_addresses_.back();
  }
  return get_register(function_name_, name);
}

Slot SymbolTable::get_register(const std::string& function_name, const std::string& name) {
  const auto [entry, is_new] = registers_.try_emplace(function_name + "/" + name);
  if (is_new) entry->second = add_register();
  return entry->second;
}

}  // namespace cutune::test::emulator
