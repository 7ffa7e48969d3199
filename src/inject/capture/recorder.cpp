#include "inject/capture/recorder.h"

#include <chrono>
#include <thread>

#include "inject/capture/capture_error.h"

namespace cutune::capture {
namespace {

/// Under lazy loading, this is also what makes the driver load the code.
CUfunction loaded_function(CUfunction handle) {
  CUfunction function = handle;
  if (CUmodule module = nullptr; cuFuncGetModule(&module, handle) != CUDA_SUCCESS)
    check(cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle)));
  check(cuFuncLoad(function));
  return function;
}

int get_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  check(cuFuncGetAttribute(&value, which, function));
  return value;
}

LaunchShape get_shape(const LaunchCall& call, CUfunction function) {
  LaunchShape shape = inject::read_shape(call);
  if (shape.carveout < 0)
    shape.carveout = get_attribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  if (inject::is_cooperative(call)) throw CaptureError("it is a cooperative launch");
  // Unlike __cluster_dims__, __block_size__ fixes a cluster without requiring one. So does
  // cudaFuncSetAttribute, and the driver does not report which was used.
  if (get_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) > 0 &&
      get_attribute(function, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) == 0)
    throw CaptureError(
        "it has __block_size__, which leaves no block to choose, or a cluster size that was set by "
        "cudaFuncSetAttribute");
  return shape;
}

KernelResources query_resources(CUfunction function) {
  const auto get = [&](CUfunction_attribute which) { return get_attribute(function, which); };
  return {.registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS),
          .static_shared_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
          .stack_bytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
          .max_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          .required_cluster = {get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                               get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                               get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)}};
}

}  // namespace

Recorder::Recorder(const Settings& settings, const Modules& modules,
                   const inject::ModuleImages& images, const std::set<CUtexObject>& textures,
                   const std::string& symbol, const LaunchCall& call)
    : settings_(settings), store_(settings.directory, settings.max_bytes) {
  // First, since loading code may itself wait for the GPU, and with no timeout.
  wait_for_gpu("earlier work was still running");
  CUfunction function = loaded_function(call.function);
  CUdevice device = 0;
  check(cuCtxGetDevice(&device));
  const int architecture = inject::get_architecture(device);
  recording_ = {.architecture = "sm_" + std::to_string(architecture),
                .shape = get_shape(call, function),
                .resources = query_resources(function),
                .arguments = inject::read_arguments(call)};
  for (const std::string& argument : recording_.arguments) {
    for_each_word(argument, [&](CUtexObject word) {
      if (textures.contains(word)) throw CaptureError("it is given a texture or surface object");
    });
  }
  const std::shared_ptr<const Module> loaded = modules.find(symbol);
  CUmodule module = nullptr;
  check(cuFuncGetModule(&module, function));
  snapshot_.emplace(store_, module, loaded->variables, recording_.arguments, settings.max_bytes);
  recording_.code = store_.put([&](const ChunkSink& take) { take(loaded->cubin); });
  const std::shared_ptr<const inject::ModuleImage> image = images.find(call.function, module);
  if (!image) return;
  recording_.library = image->library;
  if (const auto ptx = image->ptx.find(architecture); ptx != image->ptx.end())
    recording_.ptx = store_.put([&](const ChunkSink& take) { take(*ptx->second); });
}

/// Uses a timeout, since a kernel may be waiting for one that the program has yet to launch.
void Recorder::wait_for_gpu(const std::string& otherwise) const {
  CUcontext context = nullptr;
  CUevent idle = nullptr;
  check(cuCtxGetCurrent(&context));
  // While a non-terminating kernel runs, only the first launch has to wait.
  static std::pair<CUcontext, CUevent> overdue;
  if (overdue.first == context && cuEventQuery(overdue.second) == CUDA_ERROR_NOT_READY)
    throw CaptureError(otherwise + " after --timeout");
  check(cuEventCreate(&idle, CU_EVENT_DISABLE_TIMING));
  std::unique_ptr<CUevent_st, CUresult (*)(CUevent)> owner(idle, cuEventDestroy);
  check(cuCtxRecordEvent(context, idle));
  const auto start = std::chrono::steady_clock::now();
  for (CUresult state; (state = cuEventQuery(idle)) != CUDA_SUCCESS;) {
    if (state != CUDA_ERROR_NOT_READY) check(state);
    if (std::chrono::steady_clock::now() - start >
        std::chrono::duration<double>(settings_.timeout)) {
      overdue = {context, owner.release()};
      throw CaptureError(otherwise + " after --timeout");
    }
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

Recording Recorder::finish() {
  wait_for_gpu("it was still running");
  recording_.memory = snapshot_->finish();
  store_.keep();
  return std::move(recording_);
}

}  // namespace cutune::capture
