// The GPU activity during one run of a native plugin.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/api/device.h"

namespace cutune {

/// A kernel, a copy or a fill.
struct Activity {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  unsigned stream = 0;
  std::optional<MainKernel> kernel;
};

struct Timeline {
  std::vector<Activity> activities;
  std::uint64_t stream_done_ns = 0;  ///< When the stream passed to the plugin finished.
};

RunProfile compute_profile(const Timeline& timeline);

std::optional<MainKernel> find_longest_kernel(const Timeline& timeline);

/// Returns how long work continued after the plugin's stream finished; 0 if all of it was joined.
double unjoined_us(const Timeline& timeline);

}  // namespace cutune
