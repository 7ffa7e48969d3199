// The outputs of a native plugin's reference run, against which its other runs are verified.
#pragma once

#include <deque>
#include <optional>
#include <span>

#include "device/api/device.h"
#include "device/cuda/expected_output.h"
#include "plugin/cutune/plugin.h"

namespace cutune::cuda {

class NativeOutputs {
 public:
  /// Throws InputError for an output that cannot be compared.
  NativeOutputs(Gpu& gpu, std::span<const CutuneOutput> outputs);

  /// Overwrites `outputs`, so that a run cannot pass with the previous run's results.
  void poison(std::span<const CutuneOutput> outputs);

  /// Call the first before the reference run and the second after it.
  void note_before(std::span<const CutuneOutput> outputs);
  ReferenceOutput store_expected_outputs(std::span<const CutuneOutput> outputs);

  /// Throws LaunchFailure if `outputs` differ from the expected outputs.
  void compare(std::span<const CutuneOutput> outputs);

 private:
  struct Output {
    Buffer buffer;
    Memory copy;  ///< Aligned device memory, wherever the plugin stores the original.
    SampledValues before;
    Word checksum_before = 0;
    std::optional<ExpectedOutput> expected;
  };

  void check_same_layout(std::span<const CutuneOutput> outputs) const;
  void fetch(std::span<const CutuneOutput> outputs);
  Word compute_checksum(const Output& output);

  Gpu& gpu_;
  std::deque<Output> outputs_;
};

}  // namespace cutune::cuda
