#include "device/api/timeline.h"

#include <algorithm>
#include <set>
#include <utility>

namespace cutune {
namespace {

// Timestamps of different engines, or of consecutive kernels, overlap by about this much.
constexpr std::uint64_t stamp_error_ns = 2000;

std::uint64_t kernel_ns(const Activity& activity) {
  return activity.kernel ? activity.end_ns - activity.start_ns : 0;
}

}  // namespace

RunProfile compute_profile(const Timeline& timeline) {
  RunProfile profile;
  std::set<unsigned> streams;
  std::vector<std::pair<std::uint64_t, int>> changes;
  for (const Activity& activity : timeline.activities) {
    if (!activity.kernel) continue;
    ++profile.kernels;
    streams.insert(activity.stream);
    profile.longest_launch_us =
        std::max(profile.longest_launch_us, static_cast<double>(kernel_ns(activity)) / 1000);
    changes.emplace_back(activity.start_ns, 1);
    changes.emplace_back(activity.end_ns, -1);
  }
  std::ranges::sort(changes);
  int running = 0;
  for (const auto& [when, change] : changes) {
    running += change;
    profile.max_concurrent_count = std::max(profile.max_concurrent_count, running);
  }
  profile.streams = static_cast<int>(streams.size());
  profile.max_concurrent_count = std::min(profile.max_concurrent_count, profile.streams);
  return profile;
}

std::optional<MainKernel> find_longest_kernel(const Timeline& timeline) {
  if (timeline.activities.empty()) return std::nullopt;
  return std::ranges::max_element(timeline.activities, {}, kernel_ns)->kernel;
}

double unjoined_us(const Timeline& timeline) {
  std::uint64_t last_ns = timeline.stream_done_ns;
  for (const Activity& activity : timeline.activities) last_ns = std::max(last_ns, activity.end_ns);
  const std::uint64_t late_ns = last_ns - timeline.stream_done_ns;
  return late_ns > stamp_error_ns ? static_cast<double>(late_ns) / 1000 : 0;
}

}  // namespace cutune
