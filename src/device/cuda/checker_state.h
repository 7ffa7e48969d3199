// The access checker's state, set before an instrumented launch. Also compiled for the GPU.
#pragma once

#include "device/cuda/helper_arguments.h"

namespace cutune::device {

using cuda::Address;
using cuda::Word;

constexpr const char* checker_state_variable = "cutune_checker_state";

/// Packed AccessStamps for one granule of memory; 0 where there was no such access.
struct ShadowCell {
  Word writer;
  Word atomic_writer;
  Word highest_reader;
  Word lowest_reader;  ///< XORed with AccessStamp::reversal_mask.
};

/// A buffer or a variable in global memory.
struct CheckedRange {
  Address begin;
  Address end;
  Address read_bits;  ///< One bit for each granule; 0 if its footprint is not recorded.
  Address written_bits;
  /// ShadowCells for the first `head_granule_count` granules, then for those from `tail_granule`
  /// on.
  Address cells;
  Word head_granule_count;
  Word tail_granule;
  int buffer_index;  ///< -1 for a variable that is not a buffer.
};

struct CheckerState {
  Address ranges;  ///< Sorted by `begin`.
  unsigned range_count;
  unsigned global_granule_shift;
  bool allows_unknown_addresses;

  /// ShadowCells for the last block, then for each block whose index is a multiple of the stride.
  Address shared_cells;
  Word block_stride;
  unsigned shared_bytes;  ///< A multiple of the granule.
  unsigned shared_granule_shift;

  Address hazards;  ///< For each site and each Hazard, a packed HazardExample or 0.
  Word timeout_ns;
  Word deadline_ns;  ///< Set by the first thread that reads it.
};

}  // namespace cutune::device
