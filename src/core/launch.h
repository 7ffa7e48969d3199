// One launch of a kernel, fully specified except for its buffer addresses.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernel.h"

namespace cutune {

/// The parameters that define a launch's block dimensions.
constexpr std::array<const char*, 3> block_names{"block_x", "block_y", "block_z"};

constexpr bool is_block_name(std::string_view name) {
  return std::ranges::count(block_names, name) > 0;
}

constexpr std::int64_t volume(const Dim3& size) { return size[0] * size[1] * size[2]; }

struct LaunchShape {
  Dim3 block{1, 1, 1};
  Dim3 grid{1, 1, 1};
  Dim3 cluster{1, 1, 1};
  std::int64_t shared_bytes = 0;  ///< Dynamic.
  int carveout = -1;              ///< Preferred percentage of L1 used as shared; -1 for any.

  auto operator<=>(const LaunchShape&) const = default;
};

/// The thread count on each axis of the launch.
constexpr Dim3 get_thread_counts(const LaunchShape& shape) {
  return {shape.block[0] * shape.grid[0], shape.block[1] * shape.grid[1],
          shape.block[2] * shape.grid[2]};
}

/// The block count on each axis of the launch.
constexpr Dim3 get_block_counts(const LaunchShape& shape, const KernelResources& kernel) {
  Dim3 blocks = shape.grid;
  for (std::size_t axis = 0; kernel.grid_counts_clusters && axis < 3; ++axis)
    blocks[axis] *= kernel.required_cluster[axis];
  return blocks;
}

/// The offset in an argument at which a buffer's address or texture object is added to the bytes.
struct BufferSlot {
  std::size_t offset = 0;
  std::size_t buffer = 0;  ///< An index into `Problem::buffers`.

  auto operator<=>(const BufferSlot&) const = default;
};

struct Argument {
  std::string bytes;
  std::vector<BufferSlot> slots;

  auto operator<=>(const Argument&) const = default;
};

/// Equal launches have equal run times, so they are timed once.
struct Launch {
  std::string code_hash;
  LaunchShape shape;
  std::vector<Argument> arguments;
  /// Each buffer's element count. It varies between launches for, e.g., one partial sum per block.
  std::vector<std::int64_t> counts;
  /// A native plugin receives `parameters` instead of all the fields above.
  std::map<std::string, std::string> parameters;

  auto operator<=>(const Launch&) const = default;
};

}  // namespace cutune
