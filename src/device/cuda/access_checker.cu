// The functions that instrumented kernels call, as binary/ptx/checker_interface.h lists them. The
// build turns this file into PTX, which is added to each instrumented module.
#include "binary/ptx/checker_interface.h"
#include "device/api/hazard.h"
#include "device/cuda/checker_state.h"

extern "C" {
__device__ cutune::device::CheckerState cutune_checker_state;
}

namespace cutune::device {
namespace {

using binary::ptx::AccessDescriptor;
using binary::ptx::AccessKind;
using binary::ptx::BarrierScope;

struct ThreadState {
  Word stamp;
  ShadowCell* shared_cells;  ///< Null in a block that is not sampled.
};
static_assert(sizeof(ThreadState) <= binary::ptx::thread_state_bytes);

__device__ __forceinline__ Word load_fresh(const Word& word) {
  return *static_cast<const volatile Word*>(&word);
}

__device__ __forceinline__ Word& get_report_slot(unsigned site, Hazard kind) {
  return reinterpret_cast<Word*>(
      cutune_checker_state.hazards)[site * hazard_count + static_cast<unsigned>(kind)];
}

__device__ __forceinline__ void report(unsigned site, Hazard kind, const HazardExample& example) {
  Word& slot = get_report_slot(site, kind);
  if (slot == 0) slot = example.pack();
}

/// One access to one granule.
struct Access {
  AccessDescriptor descriptor;
  Word stamp;
  bool is_shared;
  int location;

  __device__ __forceinline__ void report_here(Hazard kind) const {
    report(descriptor.site, kind, {location, AccessStamp::unpack(stamp).thread, 0, false});
  }

  __device__ __forceinline__ void check_against(Word other_stamp, bool are_both_writes) const {
    const AccessStamp own = AccessStamp::unpack(stamp);
    const AccessStamp other = AccessStamp::unpack(other_stamp);
    const Concurrency concurrency = find_concurrency(own, other);
    if (concurrency == Concurrency::none) return;
    Hazard kind = are_both_writes ? Hazard::global_write_conflict : Hazard::global_race;
    if (is_shared) {
      kind = are_both_writes                           ? Hazard::shared_write_conflict
             : concurrency == Concurrency::within_warp ? Hazard::shared_race_within_warp
                                                       : Hazard::shared_race_between_warps;
    } else if (concurrency == Concurrency::within_warp && !are_both_writes) {
      // Lockstep is the same for every block of whole warps, and must not hide a wider race.
      return;
    }
    report(descriptor.site, kind,
           {location, own.thread, other.thread, concurrency == Concurrency::between_blocks});
  }

  /// It records itself before it looks, so of two racing accesses the later one sees the other.
  __device__ __forceinline__ void record(ShadowCell& cell) const {
    const AccessKind kind = descriptor.kind;
    Word writer = 0;
    if (kind == AccessKind::write) {
      writer = atomicExch(&cell.writer, stamp);
    } else {
      if (kind == AccessKind::atomic) {
        if (cell.atomic_writer < stamp) atomicMax(&cell.atomic_writer, stamp);
      } else {
        const Word reversed = stamp ^ AccessStamp::reversal_mask;
        // A stale value is only ever too small, which costs an atomic but loses nothing.
        if (cell.highest_reader < stamp) atomicMax(&cell.highest_reader, stamp);
        if (cell.lowest_reader < reversed) atomicMax(&cell.lowest_reader, reversed);
      }
      writer = load_fresh(cell.writer);
    }
    if (writer != 0) check_against(writer, kind == AccessKind::write);
    const Word atomic_writer = kind == AccessKind::atomic ? 0 : load_fresh(cell.atomic_writer);
    if (atomic_writer != 0) check_against(atomic_writer, false);
    if (is_shared && kind != AccessKind::write && writer == 0 && atomic_writer == 0)
      report_here(Hazard::uninitialized_read);
    if (kind == AccessKind::read) return;
    const Word highest = load_fresh(cell.highest_reader);
    const Word lowest = load_fresh(cell.lowest_reader);
    if (highest != 0) check_against(highest, false);
    if (lowest != 0) check_against(lowest ^ AccessStamp::reversal_mask, false);
  }
};

__device__ __forceinline__ void set_bit(Address bits, Word index) {
  unsigned& word = reinterpret_cast<unsigned*>(bits)[index / 32];
  const unsigned mask = 1U << index % 32;
  if ((word & mask) == 0) atomicOr(&word, mask);
}

__device__ __forceinline__ bool check_shared(Access access, const ThreadState& thread,
                                             unsigned offset, unsigned byte_count) {
  const CheckerState& state = cutune_checker_state;
  if (offset + byte_count > state.shared_bytes) {
    access.report_here(Hazard::shared_overrun);
    return false;
  }
  if (!thread.shared_cells) return true;
  const unsigned last = (offset + byte_count - 1) >> state.shared_granule_shift;
#pragma unroll 1
  for (unsigned granule = offset >> state.shared_granule_shift; granule <= last; ++granule)
    access.record(thread.shared_cells[granule]);
  return true;
}

__device__ __forceinline__ bool check_global(Access access, Address address, unsigned byte_count) {
  const CheckerState& state = cutune_checker_state;
  const auto* ranges = reinterpret_cast<const CheckedRange*>(state.ranges);
  unsigned low = 0;
  for (unsigned high = state.range_count; high - low > 1;) {
    const unsigned middle = (low + high) / 2;
    (ranges[middle].begin <= address ? low : high) = middle;
  }
  const CheckedRange& range = ranges[low];
  access.location = range.buffer_index;
  if (address < range.begin || address > range.end || byte_count > range.end - address) {
    if (state.allows_unknown_addresses) return true;
    const bool is_nearer_to_next = low + 1 < state.range_count && address > range.end &&
                                   ranges[low + 1].begin - address < address - range.end;
    if (is_nearer_to_next) access.location = ranges[low + 1].buffer_index;
    access.report_here(Hazard::buffer_overrun);
    return false;
  }
  if (range.read_bits == 0) return true;
  const AccessKind kind = access.descriptor.kind;
  const Word offset = address - range.begin;
  const Word last = (offset + byte_count - 1) >> state.global_granule_shift;
#pragma unroll 1
  for (Word granule = offset >> state.global_granule_shift; granule <= last; ++granule) {
    set_bit(kind == AccessKind::read ? range.read_bits : range.written_bits, granule);
    const bool is_in_head = granule < range.head_granule_count;
    if (access.descriptor.is_speculative || (!is_in_head && granule < range.tail_granule)) continue;
    const Word index =
        is_in_head ? granule : granule - range.tail_granule + range.head_granule_count;
    access.record(reinterpret_cast<ShadowCell*>(range.cells)[index]);
  }
  return true;
}

__device__ __forceinline__ void end_thread(Hazard cause) {
  report(0, cause, {});
  asm volatile("exit;");
}

}  // namespace

extern "C" __device__ __noinline__ void cutune_begin_thread(void* memory) {
  const CheckerState& state = cutune_checker_state;
  // The remaining blocks of a launch that has timed out would each run up to their own check.
  if (load_fresh(get_report_slot(0, Hazard::timeout)) != 0) end_thread(Hazard::timeout);
  const Word block = (Word{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const bool is_last = block + 1 == Word{gridDim.x} * gridDim.y * gridDim.z;
  ShadowCell* cells = nullptr;
  if (state.shared_cells != 0 && (is_last || block % state.block_stride == 0)) {
    const Word slot = is_last ? 0 : 1 + block / state.block_stride;
    cells = reinterpret_cast<ShadowCell*>(state.shared_cells) +
            slot * (state.shared_bytes >> state.shared_granule_shift);
  }
  *static_cast<ThreadState*>(memory) = {
      AccessStamp{static_cast<unsigned>(block), 1, 0, thread, 0}.pack(), cells};
}

extern "C" __device__ __noinline__ unsigned cutune_check_access(void* memory, Address address,
                                                                unsigned byte_count,
                                                                unsigned descriptor_bits,
                                                                Address variable_address,
                                                                Word variable_bytes) {
  if (byte_count == 0) return 1;
  const ThreadState thread = *static_cast<const ThreadState*>(memory);
  const void* pointer = reinterpret_cast<const void*>(address);
  const Word variable_offset = address - variable_address;
  Access access{AccessDescriptor::unpack(descriptor_bits), thread.stamp, false,
                static_cast<int>(variable_offset)};
  if (variable_address != 0 &&
      (variable_offset > variable_bytes || byte_count > variable_bytes - variable_offset)) {
    access.report_here(Hazard::variable_overrun);
    return 0;
  }
  if ((address & (access.descriptor.alignment - 1)) != 0) {
    access.report_here(Hazard::misaligned_access);
    return 0;
  }
  if (__isShared(pointer)) {
    // In a cluster, the upper bits hold the block's rank.
    const unsigned offset = __cvta_generic_to_shared(pointer) & 0xffffff;
    access.is_shared = true;
    if (variable_address == 0) access.location = static_cast<int>(offset);
    return check_shared(access, thread, offset, byte_count);
  }
  if (__isLocal(pointer) || __isConstant(pointer) || __isGridConstant(pointer)) return 1;
  return check_global(access, address, byte_count);
}

extern "C" __device__ __noinline__ void cutune_count_barrier(void* memory, BarrierScope scope) {
  Word& packed = static_cast<ThreadState*>(memory)->stamp;
  AccessStamp stamp = AccessStamp::unpack(packed);
  if (scope == BarrierScope::warp) {
    stamp.warp_barrier_count += stamp.warp_barrier_count < AccessStamp::max_warp_barrier_count;
  } else if (scope == BarrierScope::part_of_block) {
    stamp.partial_barrier_count +=
        stamp.partial_barrier_count < AccessStamp::max_partial_barrier_count;
  } else {
    stamp.block_barrier_count += stamp.block_barrier_count < AccessStamp::max_block_barrier_count;
    stamp.partial_barrier_count = stamp.warp_barrier_count = 0;
  }
  packed = stamp.pack();
}

extern "C" __device__ __noinline__ void cutune_check_deadline() {
  CheckerState& state = cutune_checker_state;
  Word now_ns = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now_ns));
  const Word deadline_ns = load_fresh(state.deadline_ns);
  if (deadline_ns == 0) {
    atomicCAS(&state.deadline_ns, 0, now_ns + state.timeout_ns);
  } else if (now_ns > deadline_ns) {
    end_thread(Hazard::timeout);
  }
}

extern "C" __device__ __noinline__ void cutune_report_trap() { end_thread(Hazard::trap); }

}  // namespace cutune::device
