#include "device/api/sampling.h"

#include <algorithm>
#include <cmath>

namespace cutune {
namespace {

// Building a graph costs microseconds for each launch in it.
constexpr int max_timed_launch_count = 128;
constexpr int max_warmup_launch_count = 32;

// The copies total this multiple of the L2 size, with a minimum of two copies.
constexpr int rotation_span = 16;
// For buffers this many times the L2 size, the cache state changes the time by under 1%.
constexpr int beyond_cache_effects = 64;

}  // namespace

int compute_launch_count(double launch_us, double target_us) {
  return static_cast<int>(
      std::clamp(std::ceil(target_us / launch_us), 1.0, 1.0 * max_timed_launch_count));
}

int rotation_copies(std::int64_t set_bytes, std::int64_t l2_bytes, std::int64_t free_bytes) {
  if (set_bytes > beyond_cache_effects * l2_bytes) return 1;
  const std::int64_t size = std::max<std::int64_t>(set_bytes, 1);
  const std::int64_t target_count = std::clamp<std::int64_t>(
      rotation_span * l2_bytes / size, 2, max_timed_launch_count + max_warmup_launch_count);
  return static_cast<int>(std::clamp<std::int64_t>(free_bytes / 2 / size, 1, target_count));
}

SamplePlan plan_cold_sample(SampleSize size, int copies, std::int64_t set_bytes,
                            std::int64_t l2_bytes) {
  const auto [launches, rough] = size;
  if (rough) return {.lead_in = 0, .timed = std::min(launches, copies)};
  const std::int64_t to_fill_l2 = l2_bytes / std::max<std::int64_t>(set_bytes, 1) + 1;
  const int lead_in = static_cast<int>(
      std::min<std::int64_t>({to_fill_l2, max_warmup_launch_count, launches, copies / 2}));
  return {.lead_in = lead_in, .timed = std::min(launches, copies - lead_in)};
}

SamplePlan plan_warm_sample(int launches) {
  return {.lead_in = std::min(launches, 2 + launches / 16), .timed = launches};
}

}  // namespace cutune
