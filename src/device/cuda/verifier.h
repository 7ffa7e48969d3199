// Verifies launches against a reference launch's output. docs/verification.md has the rules.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "device/api/device.h"
#include "device/cuda/expected_output.h"
#include "device/cuda/workspace.h"

namespace cutune::cuda {

class Verifier {
 public:
  /// Runs the reference. Throws LaunchFailure.
  Verifier(Gpu& gpu, Workspace& workspace, std::shared_ptr<const LoadedKernel> kernel,
           Launch reference, double timeout);

  ReferenceOutput summary() const;

  void add_integer_input_reference();

  /// Whether replacing a small fraction of the input changes the reference's output. Throws
  /// LaunchFailure.
  bool is_sensitive_to_input_perturbation();

  /// Returns the launch times on the original input, in microseconds. Throws LaunchFailure.
  std::vector<double> verify(const LoadedKernel& kernel, const Launch& launch, double timeout);

 private:
  /// The buffers after the reference has run on one set of inputs.
  struct Outputs {
    std::vector<SampledValues> before;
    std::vector<Word> checksums;
    std::vector<std::optional<ExpectedOutput>> expected;  ///< Set for the modified buffers.
    double microseconds = 0;
  };

  Outputs run_reference(Inputs inputs);
  void keep_exact_sum(Inputs inputs, std::size_t buffer, ExpectedOutput& sum);
  void load_expected_output(std::size_t index);
  double count_terms(const ExpectedOutput& expected) const;
  bool is_long_sum(std::size_t buffer) const;
  double compare_outputs(const LoadedKernel& kernel, const Launch& launch, double timeout);
  void compare_exact_sums(const LoadedKernel& kernel, const Launch& launch, double timeout);
  double check_bounds(const LoadedKernel& kernel, const Launch& launch, double timeout);

  Gpu& gpu_;
  Workspace& workspace_;
  const std::vector<Buffer>& buffers_;
  std::shared_ptr<const LoadedKernel> kernel_;
  Launch reference_;
  double timeout_;
  Outputs outputs_;
  /// For each synthetic input, the buffers whose sums are exact on it.
  std::map<Inputs, std::map<std::size_t, ExpectedOutput>> exact_sums_;
};

}  // namespace cutune::cuda
