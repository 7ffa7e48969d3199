// The request to test launches for equivalence with a baseline, and its reply.
// docs/verification.md has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/launch.h"

namespace cutune::device {

/// A kernel whose PTX reports each memory access and barrier to the access checker.
struct InstrumentedCode {
  std::string code_hash;
  /// For each access site, the source name of the variable that it accesses, or "".
  std::vector<std::string> site_targets;
  std::size_t coverage_point_count = 0;
  std::vector<std::string> variables;  ///< Symbols of the module's variables in global memory.
  int shared_granule_bytes = 4;        ///< The size of its smallest access, up to 4.
  int global_granule_bytes = 4;
  bool has_data_dependent_addresses = false;
  bool has_fences = false;  ///< It may order accesses to global memory without a barrier.
  bool uses_heap = false;
};

struct LaunchUnderTest {
  Launch launch;
  InstrumentedCode instrumented;
  /// It uses approximate floating-point instructions that the baseline does not use.
  bool changes_arithmetic = false;
};

enum class TestDepth : std::uint8_t {
  original_input,  ///< The problem's own input only.
  quick,           ///< Also one generated input of each pattern that depends on the problem size.
  thorough,
};

struct EquivalenceRequest {
  LaunchUnderTest baseline;
  std::vector<LaunchUnderTest> candidates;
  TestDepth depth = TestDepth::thorough;
  /// Set where the buffers may be larger than the launch's real ones, so that an access that the
  /// baseline does not make may be out of bounds.
  bool forbids_extra_accesses = false;
  /// What the baseline's code tests its data for.
  std::vector<std::int64_t> compared_integers;
  std::vector<double> compared_floats;
};

struct TestOutcome {
  std::string fault;     ///< Empty if it passed.
  std::string coverage;  ///< One byte for each coverage point: non-zero if it ran on some input.
};

struct EquivalenceReply {
  /// A fault here means that the baseline leaves its buffers on the original input. Then no
  /// candidate was run.
  TestOutcome baseline;
  std::vector<TestOutcome> candidates;
  /// The baseline read generated inputs, but gave the same output on all, so agreement is no
  /// evidence.
  bool has_constant_output = false;
};

/// An upper bound on the launches that the worker makes for `request`.
inline double get_max_launch_count(const EquivalenceRequest& request) {
  constexpr double max_launches_per_kernel = 800;
  return max_launches_per_kernel * static_cast<double>(request.candidates.size() + 1);
}

}  // namespace cutune::device
