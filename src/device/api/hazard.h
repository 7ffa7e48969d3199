// The access checker's hazard kinds and data race detection. Also compiled for the GPU.
#pragma once

namespace cutune::device {

enum class Hazard : unsigned {
  // An input on which the baseline has one of these is outside the kernel's domain.
  variable_overrun,
  shared_overrun,
  buffer_overrun,
  misaligned_access,
  trap,
  timeout,
  uninitialized_read,

  shared_race_between_warps,
  shared_race_within_warp,
  shared_write_conflict,
  global_race,
  global_write_conflict,
};
constexpr unsigned hazard_count = static_cast<unsigned>(Hazard::global_write_conflict) + 1;

/// One occurrence of a hazard, packed into a word that is never 0.
struct HazardExample {
  /// A byte offset into the variable or into shared memory; for global memory, a buffer's index.
  int location;
  unsigned thread;
  unsigned other_thread;
  bool is_other_block;

  constexpr unsigned long long pack() const {
    const unsigned long long high =
        1U << 21 | (is_other_block ? 1U << 20 : 0) | (other_thread & 1023) << 10 | (thread & 1023);
    return high << 32 | static_cast<unsigned>(location);
  }
  static constexpr HazardExample unpack(unsigned long long bits) {
    const auto high = static_cast<unsigned>(bits >> 32);
    return {static_cast<int>(bits), high & 1023, high >> 10 & 1023, (high >> 20 & 1) != 0};
  }
};

/// The thread that made an access, and its barrier counts. The fields are in the sort order of
/// `pack`, so that an atomic maximum keeps the latest phase. A count saturates at its maximum, and
/// is then treated as different from every other.
struct AccessStamp {
  static constexpr unsigned max_block_barrier_count = (1U << 20) - 1;
  static constexpr unsigned max_partial_barrier_count = 255;
  static constexpr unsigned max_warp_barrier_count = 1023;

  unsigned block;                ///< Modulo 2^16.
  unsigned block_barrier_count;  ///< From 1, so that no packed stamp is 0.
  unsigned partial_barrier_count;
  unsigned thread;
  unsigned warp_barrier_count;

  /// XOR with this mask reverses the order of blocks and of threads, and keeps the order of phases.
  static constexpr unsigned long long reversal_mask = 0xffffULL << 48 | 1023U << 10;

  constexpr unsigned long long pack() const {
    const unsigned long long phase = static_cast<unsigned long long>(block & 0xffff) << 28 |
                                     block_barrier_count << 8 | partial_barrier_count;
    return phase << 20 | thread << 10 | warp_barrier_count;
  }
  static constexpr AccessStamp unpack(unsigned long long bits) {
    const auto get = [&](int shift, unsigned mask) {
      return static_cast<unsigned>(bits >> shift) & mask;
    };
    return {get(48, 0xffff), get(28, max_block_barrier_count), get(20, max_partial_barrier_count),
            get(10, 1023), get(0, max_warp_barrier_count)};
  }
};

enum class Concurrency { none, within_warp, between_warps, between_blocks };

/// How two accesses can overlap in time. Both stamps have been packed and unpacked.
constexpr Concurrency find_concurrency(const AccessStamp& first, const AccessStamp& second) {
  constexpr unsigned warp_size = 32;
  if (first.block != second.block) return Concurrency::between_blocks;
  if (first.thread == second.thread || first.block_barrier_count != second.block_barrier_count ||
      first.partial_barrier_count != second.partial_barrier_count ||
      first.block_barrier_count == AccessStamp::max_block_barrier_count ||
      first.partial_barrier_count == AccessStamp::max_partial_barrier_count)
    return Concurrency::none;
  if (first.thread / warp_size != second.thread / warp_size) return Concurrency::between_warps;
  return first.warp_barrier_count == second.warp_barrier_count &&
                 first.warp_barrier_count < AccessStamp::max_warp_barrier_count
             ? Concurrency::within_warp
             : Concurrency::none;
}

}  // namespace cutune::device
