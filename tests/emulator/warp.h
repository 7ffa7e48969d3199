// The state that instructions work on.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "emulator/address_space.h"

namespace cutune::test::emulator {

constexpr unsigned warp_size = 32;

using LaneMask = std::uint32_t;
using Lanes = std::array<Word, warp_size>;

/// The index of a register or of a constant.
using Slot = std::size_t;

/// The first slots of every program. Each index and dimension has one for each axis.
namespace slots {
constexpr Slot thread_index = 0;
constexpr Slot block_dimensions = 3;
constexpr Slot block_index = 6;
constexpr Slot grid_dimensions = 9;
constexpr Slot lane_index = 12;
constexpr Slot warp_index = 13;
constexpr Slot dynamic_shared_bytes = 14;
constexpr Slot carry = 15;
constexpr Slot sink = 16;
constexpr Slot count = 17;
}  // namespace slots

struct Warp {
  std::vector<Lanes> registers;
  std::vector<std::byte> local_memory;  ///< One frame for each lane.
  std::span<std::byte> shared_memory;
  AddressSpace* global_memory = nullptr;
  Word clock_ns = 0;
};

using Execute = std::function<void(Warp&, LaneMask)>;

template <typename Visit>
void for_each_lane(LaneMask mask, const Visit& visit) {
  if (mask == ~LaneMask{0}) {
    for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
  }
}

/// Sets `result` to `compute` of the `sources` in each lane.
template <typename Compute, typename... Slots>
Execute map_lanes(Compute compute, Slot result, Slots... sources) {
  return [=](Warp& warp, LaneMask mask) {
    Lanes* const registers = warp.registers.data();
    const Compute local_compute = compute;  // Which the stores cannot alias.
    for_each_lane(mask, [&](unsigned lane) {
      registers[result][lane] = local_compute(registers[sources][lane]...);
    });
  };
}

}  // namespace cutune::test::emulator
