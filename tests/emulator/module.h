// A PTX module whose kernels run on the CPU. The emulator knows no clusters, textures, matrix
// instructions or named barriers, and its times say nothing about a GPU.
#pragma once

#include "emulator/scheduler.h"

namespace cutune::test::emulator {

class Module {
 public:
  Module(std::string_view text, AddressSpace& global_memory);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  const VariableAddresses& get_variable_addresses() const { return addresses_; }
  /// Null if there is no such kernel.
  Program* find_kernel(const std::string& name);

 private:
  ptx::Module syntax_;
  AddressSpace& global_memory_;
  std::vector<std::vector<std::byte>> variables_;
  VariableAddresses addresses_;
  std::map<std::string, Program> programs_;
};

}  // namespace cutune::test::emulator
