#include "device/cuda/source_executor.h"

#include <optional>

#include "device/cuda/equivalence_test.h"
#include "device/cuda/sampler.h"
#include "device/cuda/silent_stores.h"
#include "device/cuda/verifier.h"

namespace cutune::cuda {
namespace {

class SourceExecutor final : public Executor {
 public:
  SourceExecutor(Gpu& gpu, GraphTimer& timer, const LoadedKernels& kernels, const Problem& problem)
      : gpu_(gpu),
        timer_(timer),
        kernels_(kernels),
        workspace_(gpu, problem),
        sampler_(gpu, timer, workspace_) {}

  ReferenceOutput set_reference(const Launch& launch, double timeout) override {
    return verifier_.emplace(gpu_, workspace_, get_kernel(launch), launch, timeout).summary();
  }

  ReferenceOutput probe_capture(const Launch& launch, double timeout) override {
    if (poison_silent_stores(gpu_, workspace_, *get_kernel(launch), launch, timeout)) {
      set_reference(launch, timeout);
      verifier_->verify(*get_kernel(launch), launch, timeout);
    }
    ReferenceOutput summary = verifier_->summary();
    summary.follows_all_input =
        summary.has_sparse_output(launch) && verifier_->is_sensitive_to_input_perturbation();
    return summary;
  }

  void add_integer_input_reference() override { verifier_->add_integer_input_reference(); }

  CheckedLaunch check(const Launch& launch, double timeout) override {
    const LoadedKernel& kernel = *get_kernel(launch);
    const int blocks_per_sm = kernel.blocks_per_sm(launch.shape);
    if (!verifier_) return {run(launch, Placement::redzone, timeout), blocks_per_sm};
    std::vector<double> times = verifier_->verify(kernel, launch, timeout);
    CheckedLaunch checked{times.front(), blocks_per_sm};
    if (checked.microseconds < long_launch_us || workspace_.problem().cache == CacheMode::warm)
      return checked;
    if (checks_are_cold_) checked.samples = std::move(times);
    // After the first long launch, each check also serves as a timing sample.
    checks_are_cold_ = true;
    workspace_.precede_launches_with([this] { timer_.flush_l2(); });
    return checked;
  }

  device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& request,
                                            double timeout) override {
    const auto find_kernel = [this](const std::string& code_hash) -> const LoadedKernel& {
      return *get_kernel({.code_hash = code_hash});
    };
    return device::test_equivalence(gpu_, workspace_, find_kernel, request, timeout);
  }

  void run_once(const Launch& launch, double timeout) override {
    run(launch, Placement::guard_page, timeout);
  }

  Sample sample(const Launch& launch, SampleSize size, double timeout) override {
    return sampler_.sample(*get_kernel(launch), launch, size, timeout);
  }

  void release_kernel(const std::string& code_hash) override { sampler_.release_kernel(code_hash); }

 private:
  const std::shared_ptr<const LoadedKernel>& get_kernel(const Launch& launch) const {
    const auto found = kernels_.find(launch.code_hash);
    if (found == kernels_.end())
      throw LaunchFailure(Status::launch_error, "its code failed to load");
    return found->second;
  }

  double run(const Launch& launch, Placement placement, double timeout) {
    workspace_.reset(launch, placement, Inputs::original);
    return workspace_.run(*get_kernel(launch), launch, timeout);
  }

  Gpu& gpu_;
  GraphTimer& timer_;
  const LoadedKernels& kernels_;
  Workspace workspace_;
  Sampler sampler_;
  std::optional<Verifier> verifier_;
  bool checks_are_cold_ = false;
};

}  // namespace

std::unique_ptr<Executor> make_source_executor(Gpu& gpu, GraphTimer& timer,
                                               const LoadedKernels& kernels,
                                               const Problem& problem) {
  return std::make_unique<SourceExecutor>(gpu, timer, kernels, problem);
}

}  // namespace cutune::cuda
