// cutune-worker: the one process that holds a CUDA context.
#include <cstdlib>
#include <optional>

#include "device/cuda/gpu_list.h"
#include "device/cuda/native_executor.h"
#include "device/cuda/source_executor.h"
#include "device/worker/serve.h"

namespace cutune::cuda {
namespace {

class CudaDevice final : public Device {
 public:
  std::vector<DeviceInfo> list() override {
    if (gpus_.empty()) gpus_ = list_gpus();
    return gpus_;
  }

  void open(const DeviceInfo& gpu) override {
    gpu_.emplace(gpu);
    timer_.emplace(*gpu_);
  }

  void prepare(const Problem& problem) override {
    executor_.reset();  // First, since the new problem may need that memory.
    executor_ = problem.plugin.empty() ? make_source_executor(*gpu_, *timer_, kernels_, problem)
                                       : make_native_executor(*gpu_, *timer_, problem);
  }

  void load(const CompiledKernel& kernel) override {
    kernels_[kernel.code_hash] = std::make_shared<LoadedKernel>(*gpu_, kernel);
  }

  void unload(const std::string& code_hash) override {
    if (executor_) executor_->release_kernel(code_hash);
    kernels_.erase(code_hash);
  }

  ReferenceOutput set_reference(const Launch& launch, double timeout) override {
    return executor_->set_reference(launch, timeout);
  }

  ReferenceOutput probe_capture(const Launch& launch, double timeout) override {
    return executor_->probe_capture(launch, timeout);
  }

  void add_integer_input_reference() override { executor_->add_integer_input_reference(); }

  CheckedLaunch check(const Launch& launch, double timeout) override {
    return executor_->check(launch, timeout);
  }

  device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& request,
                                            double timeout) override {
    return executor_->test_equivalence(request, timeout);
  }

  void run_once(const Launch& launch, double timeout) override {
    executor_->run_once(launch, timeout);
    // racecheck analyzes its records only when the program synchronizes.
    cuda::check(cuCtxSynchronize());
  }

  Sample sample(const Launch& launch, SampleSize size, double timeout) override {
    timer_->warm_up();
    return executor_->sample(launch, size, timeout);
  }

  ClockReading read_clock(double microseconds) override {
    timer_->warm_up();
    return timer_->read_clock(microseconds);
  }

 private:
  std::vector<DeviceInfo> gpus_;
  std::optional<Gpu> gpu_;
  std::optional<GraphTimer> timer_;
  LoadedKernels kernels_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace
}  // namespace cutune::cuda

int main() {
  // Often left set after debugging. Each launch would wait for the host, and be timed with it.
  unsetenv("CUDA_LAUNCH_BLOCKING");
  cutune::cuda::CudaDevice device;
  cutune::serve(device);
}
