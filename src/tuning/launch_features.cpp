#include "tuning/launch_features.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace cutune {
namespace {

double octaves(std::int64_t length) {
  return std::log2(std::max(static_cast<double>(length), 1.0));
}

double octaves(const Dim3& size) { return octaves(size[0]) + octaves(size[1]) + octaves(size[2]); }

/// A `point` whose expressions fail cannot run, and is scored as a launch of one thread.
LaunchShape shape_at(const Instance& instance, const Point& point) {
  try {
    return instance.configure(instance.space().values_at(point)).shape;
  } catch (const InputError&) {
    return {};
  }
}

/// Small blocks cannot fill an SM, and large ones leave each thread few registers.
double block_merit(double block_octaves, bool is_whole_warps) {
  const double from_usual = block_octaves - octaves(get_default_block(1));
  constexpr double at_usual = 0.7;
  constexpr double max_loss = 2;
  return at_usual - std::min(from_usual * from_usual / 4, max_loss) - (is_whole_warps ? 0 : 1);
}

/// Rates the shape of a block's tile of the work. A square tile reuses the most data, and a wide
/// one reads the longest rows.
double squareness(double lopsidedness) {
  constexpr double max_loss = 3;
  return 1 - std::min(lopsidedness / 2, max_loss);
}

}  // namespace

Features launch_features(const Instance& instance, const Point& point) {
  const LaunchShape shape = shape_at(instance, point);
  const double threads = std::round(std::exp2(octaves(shape.block)));
  const bool is_whole_warps = std::fmod(threads, instance.limits().warp_size) == 0;
  const double lopsidedness = std::abs(octaves(shape.grid[0]) - octaves(shape.grid[1]));
  return {.distance_features = {octaves(shape.block), is_whole_warps ? 1.0 : 0.0,
                                octaves(shape.grid), lopsidedness},
          .monotonic_features = {block_merit(octaves(shape.block), is_whole_warps)},
          .linear_features = {squareness(lopsidedness)}};
}

}  // namespace cutune
