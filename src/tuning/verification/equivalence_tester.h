// Proves or tests that launches compute what a baseline does, on the problem that the worker holds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "device/worker/supervisor.h"
#include "tuning/verification/kernel_analysis.h"

namespace cutune::tuning {

/// With `none` and `ok`, nothing was found either way, and `reason` says why.
struct Evidence {
  Equivalence equivalence = Equivalence::none;
  Status status = Status::ok;
  std::string reason;
  std::string coverage;  ///< Of a test.
};

struct TestOptions {
  device::TestDepth depth = device::TestDepth::thorough;
  bool forbids_extra_accesses = false;
};

/// The same code, threads and arguments. The carveout may differ, since it only divides a cache.
bool is_same_computation(const Launch& first, const Launch& second);

class EquivalenceTester {
 public:
  EquivalenceTester(Supervisor& supervisor, KernelAnalyses& analyses)
      : supervisor_(supervisor), analyses_(analyses) {}

  /// By analysis of the code alone. `unknown_bytes` is empty, or for each argument a mask of the
  /// bytes that the proof must not rely on.
  bool is_shape_independent(const Runnable& baseline, const Runnable& candidate,
                            const std::vector<std::string>& unknown_bytes = {});
  bool is_proved(const Runnable& baseline, const Runnable& candidate,
                 const std::vector<std::string>& unknown_bytes = {});

  /// Tests those that it cannot prove. A native plugin has only the comparison of its outputs.
  std::vector<Evidence> compare(const Runnable& baseline,
                                const std::vector<const Runnable*>& candidates,
                                const TestOptions& options);

  /// Runs it where it cannot fault. False if it cannot be instrumented.
  bool is_out_of_bounds(const Runnable& runnable);

 private:
  std::vector<Evidence> test(const Runnable& baseline,
                             const std::vector<const Runnable*>& candidates,
                             const TestOptions& options);
  Reply run_test(const Runnable& baseline, const std::vector<const Runnable*>& candidates,
                 const TestOptions& options);

  Supervisor& supervisor_;
  KernelAnalyses& analyses_;
};

}  // namespace cutune::tuning
