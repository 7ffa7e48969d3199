#include "device/cuda/trace.h"

#include <cupti.h>

#include <array>
#include <mutex>
#include <string_view>
#include <utility>

#include "support/cupti_activity_buffers.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

constexpr std::size_t buffer_bytes = 1 << 20;
constexpr std::array traced_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI delivers full buffers on its own thread, and its callbacks take no user data.
std::mutex recorded_mutex;
Timeline recorded;

void check_cupti(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "";
  cuptiGetResultString(result, &text);
  throw UnavailableError("CUPTI cannot trace the plugin's work, as happens under a profiler: {}",
                         text);
}

void add_kernel(const CUpti_ActivityKernel9& kernel) {
  if (kernel.name && std::string_view(kernel.name) == MarkEnd::kernel) {
    recorded.stream_done_ns = kernel.start;
    return;
  }
  const LaunchShape shape{.block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                          .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                          .shared_bytes = kernel.dynamicSharedMemory};
  const KernelResources resources{.registers = kernel.registersPerThread,
                                  .static_shared_bytes = kernel.staticSharedMemory,
                                  .stack_bytes = kernel.localMemoryPerThread};
  recorded.activities.push_back(
      {kernel.start, kernel.end, kernel.streamId, MainKernel{shape, resources}});
}

template <typename Record>
void add_transfer(const CUpti_Activity* record) {
  const auto& transfer = *reinterpret_cast<const Record*>(record);
  recorded.activities.push_back({transfer.start, transfer.end, transfer.streamId});
}

/// Later versions of each record only add fields at its end.
void take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t filled) {
  const std::lock_guard lock(recorded_mutex);
  capture::drain_buffer(buffer, filled, [](const CUpti_Activity* record) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      add_kernel(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) add_transfer<CUpti_ActivityMemcpy5>(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) add_transfer<CUpti_ActivityMemset4>(record);
  });
}

Timeline stop_tracing() {
  for (const CUpti_ActivityKind kind : traced_kinds) cuptiActivityDisable(kind);
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::lock_guard lock(recorded_mutex);
  return std::exchange(recorded, {});
}

}  // namespace

Timeline trace(Gpu& gpu, const std::function<void()>& enqueue, const std::function<void()>& wait) {
  // Loading a kernel waits for the GPU, which would hide work that the plugin left running.
  gpu.run_one_thread(MarkEnd{});
  check(cuCtxSynchronize());
  check_cupti(cuptiActivityRegisterCallbacks(capture::give_buffer<buffer_bytes>, take_buffer));
  for (const CUpti_ActivityKind kind : traced_kinds) check_cupti(cuptiActivityEnable(kind));
  try {
    enqueue();
    gpu.run_one_thread(MarkEnd{});
    wait();
  } catch (const LaunchFailure& failure) {
    // After a timeout, even stopping the trace would wait for the kernel.
    if (!requires_worker_restart(failure.status())) stop_tracing();
    throw;
  }
  Timeline timeline = stop_tracing();
  if (timeline.stream_done_ns == 0)
    throw UnavailableError("CUPTI recorded none of the plugin's work");
  return timeline;
}

}  // namespace cutune::cuda
