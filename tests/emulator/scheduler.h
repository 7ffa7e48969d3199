// Runs a grid, one block after another. The warps of a block take turns.
#pragma once

#include "emulator/program.h"

namespace cutune::test::emulator {

struct LaunchConfiguration {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  Word dynamic_shared_bytes = 0;
};

/// Gives the time at which it ends, on a clock that only counts instructions and sleeps. Throws
/// Fault.
Word run_grid(const Program& program, const LaunchConfiguration& configuration,
              AddressSpace& global_memory, Word start_ns);

}  // namespace cutune::test::emulator
