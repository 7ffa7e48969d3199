// The layout of one sample: untimed warm-up launches, an event, timed launches, an event.
#pragma once

#include <compare>
#include <cstdint>

namespace cutune {

/// A launch this long is timed accurately by one pair of events, and is costly to repeat.
constexpr double long_launch_us = 20'000;

/// Returns the timeout in seconds for a launch that is expected to take `typical_us`.
constexpr double compute_timeout(double typical_us) { return 2 + 100 * typical_us / 1e6; }

struct SampleSize {
  int launches = 1;
  /// For a long launch, or a slow one that is dominated: a cold sample omits its warm-up, which
  /// changes the time by a few microseconds.
  bool rough = false;
};

struct SamplePlan {
  int lead_in = 0;
  int timed = 1;

  auto operator<=>(const SamplePlan&) const = default;
};

/// Returns the launch count at which a sample lasts `target_us`, to amortize the event overhead.
int compute_launch_count(double launch_us, double target_us);

/// Returns the number of buffer copies that a cold run rotates through; 1 means no rotation.
int rotation_copies(std::int64_t set_bytes, std::int64_t l2_bytes, std::int64_t free_bytes);

/// Each launch uses its own copy. The warm-up fills L2 with the dirty lines that a launch must
/// write back in any real sequence of launches.
SamplePlan plan_cold_sample(SampleSize size, int copies, std::int64_t set_bytes,
                            std::int64_t l2_bytes);

/// The warm-up loads the buffers into L2.
SamplePlan plan_warm_sample(int launches);

}  // namespace cutune
