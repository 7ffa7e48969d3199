// What instrumented PTX passes to the access checker. Also compiled for the GPU.
//
// The checker's module defines these, and `thread` points to `thread_state_bytes` of local memory:
//   void cutune_begin_thread(void* thread)
//   unsigned cutune_check_access(void* thread, u64 address, u32 byte_count, u32 descriptor,
//                                u64 variable_address, u64 variable_bytes)
//       Gives 0 if the access must be skipped. Addresses are generic; 0 is an unknown variable.
//   void cutune_count_barrier(void* thread, u32 scope)
//   void cutune_check_deadline()  Ends the thread if the launch has run too long.
//   void cutune_report_trap()     Ends the thread.
#pragma once

namespace cutune::binary::ptx {

constexpr unsigned thread_state_bytes = 32;
constexpr const char* coverage_variable = "cutune_coverage";

enum class BarrierScope : unsigned { block, part_of_block, warp };
enum class AccessKind : unsigned { read, write, atomic };

struct AccessDescriptor {
  unsigned site;  ///< From 1; 0 stands for the whole kernel.
  AccessKind kind;
  unsigned alignment;   ///< A power of two up to 32.
  bool is_speculative;  ///< A load whose value may be discarded, and so cannot be said to race.

  constexpr unsigned pack() const {
    return site << 9 | (is_speculative ? 256 : 0) | static_cast<unsigned>(kind) << 6 |
           (alignment & 63);
  }
  static constexpr AccessDescriptor unpack(unsigned bits) {
    return {bits >> 9, static_cast<AccessKind>(bits >> 6 & 3), bits & 63, (bits & 256) != 0};
  }
};

}  // namespace cutune::binary::ptx
