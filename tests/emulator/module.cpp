#include "emulator/module.h"

#include <cstring>

#include "binary/ptx/parser.h"
#include "emulator/symbol_table.h"

namespace cutune::test::emulator {
namespace {

/// Addresses are not supported as initializers.
void write_initializer(const ptx::Variable& variable, std::byte* address) {
  constexpr const char* separators = "{}, ";
  const std::string& text = variable.initializer;
  const int element_bytes = ptx::get_type_size(variable.get_type());
  for (std::size_t start = text.find_first_not_of(separators); start != text.npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    const Word bits = parse_literal(text.substr(start, end - start));
    std::memcpy(address, &bits, element_bytes);
    address += element_bytes;
    start = text.find_first_not_of(separators, end);
  }
}

}  // namespace

Module::Module(std::string_view text, AddressSpace& global_memory)
    : syntax_(ptx::parse_module(text)), global_memory_(global_memory) {
  for (const ptx::Item& item : syntax_.items) {
    const auto* variable = std::get_if<ptx::Variable>(&item);
    if (!variable || (variable->space != "global" && variable->space != "const")) continue;
    std::vector<std::byte>& bytes = variables_.emplace_back(variable->get_byte_size().value());
    write_initializer(*variable, bytes.data());
    const Word address = addresses_[variable->name] = reinterpret_cast<Word>(bytes.data());
    global_memory.add_range(address, bytes.size());
  }
}

Module::~Module() {
  for (const auto& [name, address] : addresses_) global_memory_.remove_range(address);
}

Program* Module::find_kernel(const std::string& name) {
  const ptx::Function* kernel = syntax_.find_function(name);
  if (!kernel || !kernel->is_kernel) return nullptr;
  if (!programs_.contains(name)) programs_[name] = decode_kernel(syntax_, *kernel, addresses_);
  return &programs_.at(name);
}

}  // namespace cutune::test::emulator
