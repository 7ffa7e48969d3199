#include "report/listings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/encoding.h"
#include "core/legality.h"
#include "report/columns.h"

namespace cutune {

std::string replay_table(const ReplaySummary& summary) {
  std::vector<Row> rows{{"seed", "evaluations", "failed", "best (µs)", "found at", "quality"}};
  double total_quality = 0;
  for (const auto& [seed, times] : summary.runs) {
    const auto best =
        std::ranges::min_element(times, {}, [](auto time) { return time.value_or(HUGE_VAL); });
    const bool found = best != times.end() && best->has_value();
    const double quality = found ? summary.optimum_us / **best : 0;
    total_quality += quality;
    rows.push_back({std::to_string(seed), std::to_string(times.size()),
                    std::to_string(std::ranges::count(times, std::optional<double>())),
                    found ? fmt::format("{:.1f}", **best) : "",
                    found ? std::to_string(best - times.begin() + 1) : "",
                    fmt::format("{:.3f}", quality)});
  }
  return fmt::format(
      "{}\nThe optimum is {:.1f} µs. Over the best that the {} search found, that is {:.3f} on "
      "average.\n",
      align_columns(rows, ">>>>>>"), summary.optimum_us, summary.strategy,
      total_quality / static_cast<double>(summary.runs.size()));
}

std::string devices_table(const std::vector<DeviceInfo>& devices) {
  std::string text;
  for (const DeviceInfo& device : devices) {
    const DeviceLimits& limits = device.limits;
    text += fmt::format("{}GPU {}: {}, {}\n", text.empty() ? "" : "\n", device.index, device.name,
                        limits.architecture());
    text += align_columns(
        {{"", "driver", fmt::format("{}, for CUDA {}", device.driver, device.driver_cuda)},
         {"", "memory",
          fmt::format("{} at up to {:.0f} GB/s, {} of L2",
                      bytes_text(static_cast<double>(device.memory_bytes)), device.peak_gb_per_s,
                      bytes_text(static_cast<double>(device.l2_bytes)))},
         {"", "SMs", fmt::format("{} at up to {:.0f} MHz", limits.sm_count, device.clock_mhz)},
         {"", "each SM",
          fmt::format("{} threads, {} registers, {} bytes of shared memory",
                      limits.max_threads_per_sm, limits.registers_per_sm,
                      limits.shared_bytes_per_sm)},
         {"", "each block",
          fmt::format("{} threads, {} registers, {} bytes of shared memory",
                      limits.max_threads_per_block, limits.registers_per_block,
                      limits.max_shared_bytes_per_block)},
         {"", "largest block", to_text(limits.max_block)},
         {"", "largest grid", to_text(limits.max_grid)}},
        "<<<");
  }
  return text;
}

std::string plugins_table(const std::vector<PluginSummary>& plugins, std::size_t width) {
  std::vector<Row> rows;
  rows.reserve(plugins.size());
  for (const PluginSummary& plugin : plugins) rows.push_back({plugin.name, plugin.description});
  return align_with_prose(rows, width);
}

}  // namespace cutune
