#include "device/cuda/gpu.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

#include "device/api/device.h"
#include "support/error.h"
#include "support/files.h"

namespace cutune::cuda {
namespace {

using namespace std::chrono_literals;

CUstream open_stream(const DeviceInfo& info) {
  CUdevice device = 0;
  check(cuDeviceGet(&device, info.index));
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
  // A blocking stream, so that plain cuMemcpy calls are ordered with it.
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  return stream;
}

CUmodule load_helpers(const DeviceInfo& info) {
  CUmodule module = nullptr;
  const CUresult loaded =
      cuModuleLoad(&module, (os::get_executable_directory() / "cutune-worker.fatbin").c_str());
  if (loaded != CUDA_SUCCESS) {
    throw UnavailableError("a driver for CUDA {} on {} cannot run the code of toolkit {}.{}: {}",
                           info.driver_cuda, info.name, CUDA_VERSION / 1000,
                           CUDA_VERSION % 1000 / 10, describe(loaded));
  }
  return module;
}

bool happens_within(const Event& event, double seconds) {
  const auto start = std::chrono::steady_clock::now();
  for (CUresult state; (state = cuEventQuery(event.get())) != CUDA_SUCCESS;) {
    if (state != CUDA_ERROR_NOT_READY) check(state);
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (waited.count() > seconds) return false;
    if (waited > 5ms) std::this_thread::sleep_for(100us);
  }
  return true;
}

}  // namespace

Gpu::Gpu(const DeviceInfo& info)
    : info_(info),
      stream_(open_stream(info)),
      helpers_(load_helpers(info)),
      results_(Memory::on_device(result_words * sizeof(Word))),
      results_on_host_(Memory::on_host(result_words * sizeof(Word))) {}

unsigned Gpu::compute_block_count(Word items) const {
  const Word resident = info_.limits.sm_count * (info_.limits.max_threads_per_sm / helper_block);
  return static_cast<unsigned>(std::min(items / helper_block + 1, resident));
}

void Gpu::launch(const char* kernel, void* arguments, unsigned blocks, unsigned threads) {
  CUfunction& function = functions_[kernel];
  if (!function) check(cuModuleGetFunction(&function, helpers_.get(), kernel));
  check(cuLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream(), &arguments, nullptr));
}

void Gpu::copy(Address to, Address from, std::int64_t bytes) const {
  check(cuMemcpyAsync(to, from, bytes, stream()));
}

void Gpu::record(const Event& event) const { check(cuEventRecord(event.get(), stream())); }

double Gpu::microseconds_between(const Event& start, const Event& stop, double timeout) const {
  happens_within(start, std::numeric_limits<double>::infinity());
  if (!happens_within(stop, timeout + grace_seconds)) {
    throw LaunchFailure(Status::timeout, fmt::format("still running after {:g} s", timeout));
  }
  float milliseconds = 0;
  check(cuEventElapsedTime(&milliseconds, start.get(), stop.get()));
  return 1000.0 * milliseconds;
}

Address Gpu::clear_results(std::size_t count) {
  check(cuMemsetD8Async(results_.address(), 0, count * sizeof(Word), stream()));
  return results_.address();
}

std::span<const Word> Gpu::read_results(std::size_t count) {
  copy(results_on_host_.address(), results_.address(),
       static_cast<std::int64_t>(count * sizeof(Word)));
  check(cuStreamSynchronize(stream()));
  return {reinterpret_cast<const Word*>(results_on_host_.address()), count};
}

}  // namespace cutune::cuda
