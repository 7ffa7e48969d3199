#pragma once

#include <cstdint>

namespace cutune {

/// The observed activity of one run of a native plugin.
struct RunProfile {
  std::int64_t kernels = 0;
  int streams = 0;               ///< Streams that ran kernels.
  int max_concurrent_count = 0;  ///< The peak number of concurrent kernels.
  double longest_launch_us = 0;
  double enqueue_us = 0;  ///< Host time to enqueue the run.
};

}  // namespace cutune
