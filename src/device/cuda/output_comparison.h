// Compares launches' outputs with the baseline's on one generated input.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "device/cuda/expected_output.h"
#include "device/cuda/stress_loader.h"

namespace cutune::device {

/// A kernel with one of its launches.
struct BoundLaunch {
  const cuda::LoadedKernel& kernel;
  const Launch& launch;
};

/// Generated inputs may be ill-conditioned, so a difference is accepted if the baseline differs
/// from itself by as much: when run again, or when the low bits of its floats are perturbed.
class OutputComparison {
 public:
  /// Runs the baseline. All methods throw LaunchFailure.
  OutputComparison(cuda::Gpu& gpu, cuda::Workspace& workspace, StressLoader& loader,
                   BoundLaunch baseline, const StressInput& input, double timeout);

  double get_baseline_us() const { return baseline_us_; }
  /// Indexed by buffer.
  const std::vector<cuda::Word>& get_baseline_checksums() const { return checksums_; }

  /// `allows_rounding` is false for a launch whose approximations are under test.
  std::optional<std::string> find_difference(BoundLaunch candidate, bool allows_rounding);

 private:
  /// The deviation of one buffer from the baseline's.
  struct Deviation {
    std::uint64_t count = 0;      ///< Number of values outside the tolerance.
    double tolerance_factor = 1;  ///< Tolerance multiplier that would accept all values.
  };
  using Deviations = std::map<std::size_t, Deviation>;

  double run(BoundLaunch bound, const StressInput& input);
  void keep_expected_outputs();
  void set_tolerance(std::size_t buffer, double factor);
  Deviations measure_deviations();
  const Deviations& get_noise(bool is_perturbed);
  bool is_noise(std::size_t buffer, const Deviation& deviation, bool allows_rounding);

  cuda::Gpu& gpu_;
  cuda::Workspace& workspace_;
  StressLoader& loader_;
  const std::vector<Buffer>& buffers_ = workspace_.problem().buffers;
  BoundLaunch baseline_;
  StressInput input_;
  double timeout_;
  double baseline_us_;
  std::vector<cuda::Word> checksums_;
  /// Created when a checksum first differs, since a copy may not fit on the device.
  std::optional<std::map<std::size_t, cuda::ExpectedOutput>> expected_;
  std::map<bool, Deviations> noise_;
};

}  // namespace cutune::device
