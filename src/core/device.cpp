#include "core/device.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace cutune {
namespace {

struct Architecture {
  int number;
  int threads_per_sm;
  int shared_kib_per_sm;
  int shared_kib_per_block;
};

constexpr auto architectures = std::to_array<Architecture>({
    {75, 1024, 64, 64},
    {80, 2048, 164, 163},
    {86, 1536, 100, 99},
    {87, 1536, 164, 163},
    {88, 1536, 100, 99},
    {89, 1536, 100, 99},
    {90, 2048, 228, 227},
    {100, 2048, 228, 227},
    {101, 1536, 228, 227},
    {103, 2048, 228, 227},
    {110, 1536, 228, 227},
    {120, 1536, 100, 99},
    {121, 1536, 100, 99},
});

// Lets a job that sizes its grid by `sm_count` be counted and analyzed with no GPU.
constexpr int nominal_sm_count = 100;

}  // namespace

std::string DeviceLimits::architecture() const { return fmt::format("sm_{}{}", major, minor); }

std::string DeviceLimits::compute_capability() const { return fmt::format("{}.{}", major, minor); }

double DeviceInfo::peak_gflop_per_s() const {
  const bool narrow = limits.major == 7 || (limits.major == 8 && limits.minor == 0);
  const int lanes_per_sm = narrow ? 64 : 128;
  return 2.0 * lanes_per_sm * limits.sm_count * clock_mhz / 1000;
}

DeviceLimits get_architecture_limits(std::string_view architecture) {
  const auto* found = std::ranges::find_if(architectures, [&](const Architecture& known) {
    const std::string plain = fmt::format("sm_{}", known.number);
    return architecture == plain || (known.number >= 90 && architecture == plain + "a") ||
           (known.number >= 100 && architecture == plain + "f");
  });
  if (found == architectures.end()) {
    throw InputError("'{}' is not an architecture that cutune knows; one is sm_90", architecture);
  }
  return {
      .major = found->number / 10,
      .minor = found->number % 10,
      .max_threads_per_sm = found->threads_per_sm,
      .max_shared_bytes_per_block = found->shared_kib_per_block * 1024,
      .shared_bytes_per_sm = found->shared_kib_per_sm * 1024,
      .reserved_shared_bytes = found->number >= 80 ? 1024 : 0,
      .max_cluster_blocks = found->number >= 90 ? get_max_cluster_size(found->threads_per_sm) : 1};
}

Scope limit_names(const DeviceLimits& limits) {
  const auto make_integer = [](std::int64_t number) { return Value{number}; };
  return {
      {"compute_capability", make_integer(limits.major * 10 + limits.minor)},
      {"sm_count", make_integer(limits.sm_count > 0 ? limits.sm_count : nominal_sm_count)},
      {"warp_size", make_integer(limits.warp_size)},
      {"max_threads_per_block", make_integer(limits.max_threads_per_block)},
      {"max_threads_per_sm", make_integer(limits.max_threads_per_sm)},
      {"registers_per_block", make_integer(limits.registers_per_block)},
      {"registers_per_sm", make_integer(limits.registers_per_sm)},
      {"max_static_shared_bytes", make_integer(limits.max_static_shared_bytes)},
      {"max_shared_bytes_per_block", make_integer(limits.max_shared_bytes_per_block)},
      {"shared_bytes_per_sm", make_integer(limits.shared_bytes_per_sm)},
      {"max_cluster_blocks", make_integer(limits.max_cluster_blocks)},
  };
}

}  // namespace cutune
