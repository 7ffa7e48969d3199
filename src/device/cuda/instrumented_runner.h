// Runs instrumented kernels, and stores what the access checker recorded.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "device/api/hazard_report.h"
#include "device/cuda/checker_state.h"
#include "device/cuda/workspace.h"

namespace cutune::device {

struct InstrumentedRun {
  HazardReport report;
  std::string coverage;
  double microseconds = 0;
};

/// The bytes of one buffer that are in one footprint and not in another.
struct FootprintDifference {
  std::int64_t byte_count = 0;
  std::int64_t first_offset = 0;
};

class InstrumentedRunner {
 public:
  /// Each role stores the footprint of its last run.
  enum class Role : std::uint8_t { baseline, candidate };
  enum class Direction : std::uint8_t { read, write };

  InstrumentedRunner(cuda::Gpu& gpu, cuda::Workspace& workspace, int global_granule_bytes)
      : gpu_(gpu), workspace_(workspace), granule_bytes_(global_granule_bytes) {}

  /// Runs on the workspace's data. A loop ends after `timeout` seconds. Throws LaunchFailure.
  InstrumentedRun run(const cuda::LoadedKernel& kernel, const LaunchUnderTest& launch, Role role,
                      double timeout);

  std::int64_t count_accessed_bytes(Role role, std::size_t buffer, Direction direction);
  /// Returns the bytes that only `role` accessed. `buffer` has the same length in both launches.
  FootprintDifference subtract_footprints(Role role, std::size_t buffer, Direction direction);

 private:
  /// Device memory that only grows.
  class Scratch {
   public:
    /// Enqueues the zeroing of the first `byte_count` bytes.
    Address clear(cuda::Gpu& gpu, std::int64_t byte_count);

   private:
    std::optional<cuda::Memory> memory_;
    std::int64_t capacity_ = 0;
  };

  struct Bitmap {
    Address first = 0;
    Word word_count = 0;
  };
  struct Footprint {
    Scratch memory;
    std::vector<std::array<Bitmap, 2>> bitmaps;  ///< By buffer and direction.
  };

  std::vector<CheckedRange> make_ranges(const cuda::LoadedKernel& kernel,
                                        const InstrumentedCode& code, Footprint& footprint);
  void sample_blocks(const cuda::LoadedKernel& kernel, const LaunchUnderTest& launch,
                     CheckerState& state);
  const Bitmap& get_bitmap(Role role, std::size_t buffer, Direction direction) const;
  FootprintDifference count_bits(const Bitmap& bitmap, Address excluded_bits);

  cuda::Gpu& gpu_;
  cuda::Workspace& workspace_;
  int granule_bytes_;
  std::array<Footprint, 2> footprints_;
  Scratch global_cells_;
  Scratch shared_cells_;
  Scratch ranges_;
  Scratch hazards_;
};

}  // namespace cutune::device
