#include "tuning/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/encoding.h"
#include "core/rates.h"
#include "tuning/best_selection.h"

namespace cutune {
namespace {

using MaybeFinding = std::optional<Finding>;

constexpr double min_fill = 0.25;
constexpr double max_idle_fraction = 0.25;
constexpr double low_occupancy = 0.5;
constexpr double bandwidth_ceiling = 0.8;
constexpr double launch_cost_us = 5;
constexpr double flat_spread = 0.03;
constexpr std::size_t min_flat_block_count = 4;
// Windows terminates a launch after 2 s, and X11 after about 5.
constexpr double watchdog_seconds = 2;
constexpr double warm_gain = 1.03;

/// A trial that has a launch, and its display name.
struct Subject {
  const Trial& trial;
  std::string name;
  const DeviceInfo& device;

  int blocks_per_sm() const { return trial.occupancy->blocks_per_sm; }
  double waves() const {
    return compute_waves(get_block_counts(trial), blocks_per_sm(), device.limits);
  }
  double occupancy() const {
    return compute_occupancy_fraction(trial.shape, blocks_per_sm(), device.limits);
  }
  bool shares_the_gpu() const { return trial.profile && trial.profile->streams > 1; }
};

MaybeFinding small_grid(const Subject& it) {
  const DeviceLimits& limits = it.device.limits;
  if (limits.sm_count == 0 || it.shares_the_gpu()) return std::nullopt;
  const std::int64_t blocks = volume(get_block_counts(it.trial));
  const double fill = it.waves() * it.occupancy();
  if (it.waves() >= 1 || (fill >= min_fill && blocks >= limits.sm_count / 2)) return std::nullopt;
  const std::int64_t room = std::int64_t{limits.sm_count} * limits.max_threads_per_sm;
  return Finding{
      "small_grid", fill, min_fill,
      fmt::format(
          "{} starts {} threads in {} blocks, {:.2g}% of the {} that the GPU's {} SMs hold. "
          "Give each launch more work, or each thread less.",
          it.name, blocks * volume(it.trial.shape.block), blocks, 100 * fill, room,
          limits.sm_count)};
}

MaybeFinding last_wave(const Subject& it) {
  if (it.device.limits.sm_count == 0 || it.shares_the_gpu()) return std::nullopt;
  const double waves = it.waves();
  const double idle = 1 - waves / std::ceil(waves);
  if (waves <= 1 || idle < max_idle_fraction) return std::nullopt;
  const int wave = it.blocks_per_sm() * it.device.limits.sm_count;
  return Finding{
      "last_wave", idle, max_idle_fraction,
      fmt::format(
          "{} runs in {:.2f} waves of {} blocks, so the last is mostly empty and up to {:.0f}% of "
          "the GPU's time is idle. Aim for a multiple of {} blocks, or many more and smaller ones.",
          it.name, waves, wave, 100 * idle, wave)};
}

/// Returns the largest amount below `now` at which one more block fits, or -1.
template <typename Blocks>
std::int64_t next_step(std::int64_t now, Blocks blocks_with) {
  const int blocks = blocks_with(now);
  std::int64_t enough = -1;
  for (std::int64_t too_much = now; enough + 1 < too_much;) {
    const std::int64_t middle = (enough + 1 + too_much) / 2;
    (blocks_with(middle) > blocks ? enough : too_much) = middle;
  }
  return enough;
}

MaybeFinding limited_occupancy(const Subject& it) {
  if (it.occupancy() > low_occupancy) return std::nullopt;
  const DeviceLimits& limits = it.device.limits;
  const bool by_registers = std::ranges::count(it.trial.occupancy->limited_by, "registers") > 0;
  if (!by_registers && std::ranges::count(it.trial.occupancy->limited_by, "shared_memory") == 0)
    return std::nullopt;
  const auto blocks_with = [&](std::int64_t amount) {
    KernelResources kernel = *it.trial.resources;
    LaunchShape shape = it.trial.shape;
    if (by_registers) {
      kernel.registers = static_cast<int>(amount);
    } else {
      kernel.static_shared_bytes = 0;
      shape.shared_bytes = amount;
    }
    return compute_occupancy(shape, kernel, limits).blocks_per_sm;
  };
  const std::int64_t now =
      by_registers ? it.trial.resources->registers
                   : it.trial.resources->static_shared_bytes + it.trial.shape.shared_bytes;
  const std::int64_t step = next_step(now, blocks_with);
  if (step < 0) return std::nullopt;
  std::string for_registers = fmt::format("To see if that pays: --param max_registers=0,{}", step);
  if (it.trial.resources->max_threads > 0) {
    for_registers +=
        fmt::format(" or, as any __launch_bounds__ overrides that, a second argument of {} there.",
                    blocks_with(step));
  }
  return Finding{
      by_registers ? "occupancy_registers" : "occupancy_shared_memory", static_cast<double>(now),
      static_cast<double>(step),
      fmt::format("{} has {:.0f}% occupancy, limited by {} {}; {} fewer would give {:.0f}%. {}",
                  it.name, 100 * it.occupancy(), now,
                  by_registers ? "registers a thread" : "bytes of shared memory a block",
                  now - step,
                  100 * compute_occupancy_fraction(it.trial.shape, blocks_with(step), limits),
                  by_registers ? for_registers : "Try a smaller tile.")};
}

MaybeFinding spills(const Subject& it) {
  const std::int64_t bytes = it.trial.resources->spill_store_bytes;
  if (bytes == 0) return std::nullopt;
  return Finding{
      "spills", static_cast<double>(bytes), 0,
      fmt::format(
          "{} spills {} bytes a thread to local memory, with {} registers. Raise the register cap, "
          "or keep fewer values live: unroll less, or give each thread less work.",
          it.name, bytes, it.trial.resources->registers)};
}

MaybeFinding streams_cannot_overlap(const Subject& it) {
  if (!it.shares_the_gpu() || it.waves() < 1) return std::nullopt;
  return Finding{
      "streams_cannot_overlap", it.waves(), 1,
      fmt::format(
          "{} uses {} streams, but one kernel alone fills the GPU {:.1f} times, so kernels overlap "
          "only at their ends: at most {} ran at once. Streams can hide copies here, not kernels.",
          it.name, it.trial.profile->streams, it.waves(), it.trial.profile->max_concurrent_count)};
}

MaybeFinding near_watchdog(const Subject& it) {
  const double seconds = it.trial.timing ? longest_launch_us(it.trial) / 1e6 : 0;
  if (seconds < watchdog_seconds / 2) return std::nullopt;
  return Finding{
      "watchdog", seconds, watchdog_seconds,
      fmt::format("{} has a launch of {:.1f} s. A GPU that drives a display{} freezes it for that "
                  "long, and "
                  "ends a launch after about {} s. Split the work, and set --max-launch-time 50ms.",
                  it.name, seconds, it.device.has_watchdog ? ", as this one does," : "",
                  watchdog_seconds)};
}

MaybeFinding at_bandwidth(const Result& result, const Trial& best) {
  // A warm cache serves data without accessing device memory.
  const bool from_memory = result.cache == CacheMode::cold ||
                           best.bytes > 4.0 * static_cast<double>(result.device.l2_bytes);
  const double peak = result.device.peak_gb_per_s;
  const double share = compute_bandwidth(best, result.device).value_or(Rate{}).fraction_of_peak;
  if (!from_memory || share < bandwidth_ceiling) return std::nullopt;
  return Finding{"memory_bound", share, bandwidth_ceiling,
                 fmt::format("The best moves {:.0f}% of the memory's peak of {:.0f} GB/s, and from "
                             "{:.0f}% on no launch "
                             "helps much. Move fewer bytes: fuse kernels, or use a narrower type.",
                             100 * share, peak, 100 * bandwidth_ceiling)};
}

MaybeFinding launch_bound(const Trial& best) {
  const double launches =
      best.profile ? static_cast<double>(std::max<std::int64_t>(best.profile->kernels, 1)) : 1;
  const double each = median_us(best) / launches;
  if (each >= launch_cost_us) return std::nullopt;
  return Finding{"launch_bound", each, launch_cost_us,
                 fmt::format("The best takes {:.2f} µs a launch, and launching one from the host "
                             "costs up to about {} µs. "
                             "Put the launches in a CUDA graph, fuse them, or give each more work.",
                             each, launch_cost_us)};
}

MaybeFinding block_size_is_flat(const Result& result, const Trial& best) {
  std::vector<double> times;
  for (const Trial& trial : result.trials) {
    if (trial.timing && differs_only_in_block(trial, best)) times.push_back(median_us(trial));
  }
  if (times.size() < min_flat_block_count) return std::nullopt;
  const double spread = std::ranges::max(times) / std::ranges::min(times) - 1;
  if (spread >= flat_spread) return std::nullopt;
  return Finding{
      "block_size_irrelevant", spread, flat_spread,
      fmt::format(
          "All {} blocks are within {:.1f}% of each other, under the {:.0f}% that would matter. "
          "Keep any of them, and look at the kernel's work.",
          times.size(), 100 * spread, 100 * flat_spread)};
}

MaybeFinding warm_winner(const Result& result, const WarmTimes& warm) {
  const auto cold_best = warm.microseconds.find(*result.best);
  if (cold_best == warm.microseconds.end()) return std::nullopt;
  const auto& [trial, microseconds] = *std::ranges::min_element(
      warm.microseconds, {}, [](const auto& entry) { return entry.second; });
  const double gain = cold_best->second / microseconds;
  if (gain < warm_gain) return std::nullopt;
  return Finding{
      "warm_winner", gain, warm_gain,
      fmt::format(
          "The data, {}, fits in the {} of L2, and with a warm cache {} is {:.0f}% faster than the "
          "best here. If your program reuses the data, tune with --cache warm.",
          bytes_text(warm.data_bytes), bytes_text(static_cast<double>(result.device.l2_bytes)),
          to_text(result.trials[trial].parameters), 100 * (gain - 1))};
}

}  // namespace

std::vector<Finding> compute_findings(const Result& result, const WarmTimes& warm) {
  std::vector<Subject> subjects;
  const auto add_subject = [&](const Trial& trial, const char* name) {
    if (trial.status <= Status::legal && trial.occupancy && trial.occupancy->blocks_per_sm > 0) {
      subjects.push_back({trial, name, result.device});
    }
  };
  if (result.best) add_subject(result.trials[*result.best], "The best");
  if (result.best != 0) add_subject(result.baseline(), "The baseline");

  std::vector<MaybeFinding> found;
  // The best trial's bottlenecks come first. A bottleneck of the baseline alone explains the
  // speedup.
  for (const auto rule :
       {small_grid, last_wave, limited_occupancy, spills, streams_cannot_overlap, near_watchdog}) {
    MaybeFinding& finding = found.emplace_back();
    for (const Subject& subject : subjects) {
      if (!finding) finding = rule(subject);
    }
  }
  if (result.best) {
    const Trial& best = result.trials[*result.best];
    found.insert(found.end(), {at_bandwidth(result, best), launch_bound(best),
                               block_size_is_flat(result, best), warm_winner(result, warm)});
  }
  std::vector<Finding> findings;
  for (MaybeFinding& finding : found) {
    if (finding) findings.push_back(std::move(*finding));
  }
  return findings;
}

}  // namespace cutune
