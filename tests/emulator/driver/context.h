// The state behind the emulated driver API. It has one stream, whose work runs at once.
#pragma once

#include <cuda.h>

#include "emulator/module.h"

struct CUfunc_st {
  std::string name;
  cutune::test::emulator::Program* program = nullptr;
  std::map<CUfunction_attribute, int> attributes;
  /// By dimensions and arguments other than pointers. Graphs replay these and run nothing.
  std::map<std::string, cutune::test::emulator::Word> durations_ns;
};

namespace cutune::test::emulator {

struct Context {
  AddressSpace global_memory;
  Word clock_ns = 1;
  /// As on a GPU, a fault is reported by each later synchronization.
  CUresult sticky_error = CUDA_SUCCESS;
};

inline Context& get_context() {
  static Context context;
  return context;
}

}  // namespace cutune::test::emulator
