#include "core/legality.h"

#include <fmt/core.h>

#include "core/occupancy.h"

namespace cutune {
namespace {

std::optional<std::string> broken_axis(const char* what, const Dim3& size, const Dim3& most) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (size[axis] < 1) return fmt::format("{} {} is {}, below 1", what, "xyz"[axis], size[axis]);
    if (size[axis] > most[axis]) {
      return fmt::format("{} {} is {}, over the limit of {}", what, "xyz"[axis], size[axis],
                         most[axis]);
    }
  }
  return std::nullopt;
}

std::optional<std::string> broken_cluster_limit(const Dim3& cluster, const Dim3& grid,
                                                const DeviceLimits& limits) {
  if (cluster == Dim3{1, 1, 1}) return std::nullopt;
  const int most = limits.max_cluster_blocks;
  if (most == 1) return fmt::format("{} has no clusters", limits.architecture());
  if (auto broken = broken_axis("cluster", cluster, {most, most, most})) return broken;
  if (volume(cluster) > most) {
    return fmt::format("{} blocks in a cluster, over the limit of {}", volume(cluster), most);
  }
  if (grid[0] % cluster[0] || grid[1] % cluster[1] || grid[2] % cluster[2]) {
    return fmt::format("the grid {} is no multiple of the cluster {}", to_text(grid),
                       to_text(cluster));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_device_limit_violation(const LaunchShape& shape,
                                                       const DeviceLimits& limits) {
  if (auto broken = broken_axis("block", shape.block, limits.max_block)) return broken;
  if (volume(shape.block) > limits.max_threads_per_block) {
    return fmt::format("{} threads in a block, over the limit of {}", volume(shape.block),
                       limits.max_threads_per_block);
  }
  if (auto broken = broken_axis("grid", shape.grid, limits.max_grid)) return broken;
  if (shape.shared_bytes < 0) return fmt::format("{} bytes of shared memory", shape.shared_bytes);
  if (shape.shared_bytes > limits.max_shared_bytes_per_block) {
    return fmt::format("{} bytes of dynamic shared memory, over the limit of {}",
                       shape.shared_bytes, limits.max_shared_bytes_per_block);
  }
  if (shape.carveout < -1 || shape.carveout > 100) {
    return fmt::format("the carve-out is {}, outside 0 to 100 percent", shape.carveout);
  }
  return broken_cluster_limit(shape.cluster, shape.grid, limits);
}

std::optional<std::string> broken_kernel_limit(const LaunchShape& shape,
                                               const KernelResources& kernel,
                                               const DeviceLimits& limits) {
  const std::int64_t threads = volume(shape.block);
  if (kernel.max_threads > 0 && threads > kernel.max_threads) {
    return fmt::format("{} threads in a block, over the kernel's __launch_bounds__ of {}", threads,
                       kernel.max_threads);
  }
  if (kernel.required_block[0] > 0 && shape.block != kernel.required_block) {
    return fmt::format("the kernel requires a block of {}", to_text(kernel.required_block));
  }
  if (kernel.required_cluster[0] > 0) {
    if (volume(shape.cluster) > 1 && shape.cluster != kernel.required_cluster) {
      return fmt::format("the kernel's __cluster_dims__ are {}", to_text(kernel.required_cluster));
    }
    if (auto broken = broken_cluster_limit(kernel.required_cluster, get_block_counts(shape, kernel),
                                           limits)) {
      return broken;
    }
  }
  if (kernel.max_cluster_blocks > 0 && volume(shape.cluster) > kernel.max_cluster_blocks) {
    return fmt::format("{} blocks in a cluster, over the kernel's __launch_bounds__ of {}",
                       volume(shape.cluster), kernel.max_cluster_blocks);
  }
  if (kernel.static_shared_bytes + shape.shared_bytes > limits.max_shared_bytes_per_block) {
    return fmt::format("{} static and {} dynamic bytes of shared memory, over the limit of {}",
                       kernel.static_shared_bytes, shape.shared_bytes,
                       limits.max_shared_bytes_per_block);
  }
  if (compute_occupancy(shape, kernel, limits).blocks_per_sm == 0) {
    return fmt::format("{} threads with {} registers each do not fit in the limit of {} registers",
                       threads, kernel.registers, limits.registers_per_block);
  }
  return std::nullopt;
}

std::string to_text(const Dim3& size) {
  if (size[2] != 1) return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] != 1 ? fmt::format("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

}  // namespace cutune
