// The library that the driver loads into a user's program: its callbacks, and the locking that
// blocks the GPU calls of the program's other threads while a launch is recorded.
#include <cupti.h>
#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <shared_mutex>
#include <utility>

#include "inject/capture/capture_error.h"
#include "inject/capture/kernel_registry.h"
#include "inject/capture/recorder.h"
#include "support/cupti_activity_buffers.h"

namespace cutune::capture {
namespace {

constexpr std::size_t activity_bytes = 64 << 10;

enum class Call : std::uint8_t {
  ignored,
  launch,
  launch_ex,
  launch_cooperative,
  begins_graph,
  ends_graph,
  makes_texture,
  changes_memory,
  // These calls only update `State::images`.
  loads_image,
  loads_file,
  gets_module,
  gets_function,
  unloads,
};

/// By name, since most calls come in several versions.
Call classify_call(std::string_view name) {
  if (name.ends_with("_ptsz")) name.remove_suffix(5);
  if (name == "cuLaunchKernel") return Call::launch;
  if (name == "cuLaunchKernelEx") return Call::launch_ex;
  if (name == "cuLaunchCooperativeKernel") return Call::launch_cooperative;
  if (name.starts_with("cuStreamBeginCapture")) return Call::begins_graph;
  if (name == "cuStreamEndCapture") return Call::ends_graph;
  if (name == "cuTexObjectCreate" || name == "cuSurfObjectCreate") return Call::makes_texture;
  if (name == "cuLibraryLoadData" || name.starts_with("cuModuleLoadData") ||
      name == "cuModuleLoadFatBinary")
    return Call::loads_image;
  if (name == "cuLibraryLoadFromFile" || name == "cuModuleLoad") return Call::loads_file;
  if (name == "cuLibraryGetModule") return Call::gets_module;
  if (name == "cuKernelGetFunction") return Call::gets_function;
  if (name == "cuLibraryUnload" || name == "cuModuleUnload") return Call::unloads;
  for (const char* start : {"cuMemcpy", "cuMemset", "cuMemFree", "cuMemUnmap", "cuGraphLaunch"}) {
    if (name.starts_with(start)) return Call::changes_memory;
  }
  return Call::ignored;
}

struct State {
  Settings settings;
  bool is_fork = false;  ///< A fork inherits the handlers and the locks, but not the GPU.
  std::array<Call, CUPTI_DRIVER_TRACE_CBID_SIZE> calls{};
  Modules modules;
  inject::ModuleImages images;
  KernelRegistry registry{settings};
  /// Each call locks `gpu` shared, and a recording locks it exclusively. A waiting recording holds
  /// `turnstile`, so that busy threads cannot starve it.
  std::mutex turnstile;
  std::shared_timed_mutex gpu;
  std::atomic<int> graphs_being_built = 0;
  std::set<CUtexObject> textures;  ///< Changed only under `turnstile`.
};

// Never destroyed: other threads may still launch while the program exits.
State* state = nullptr;

/// One driver call by the program, from entry to return.
class DriverCallScope {
 public:
  /// Waits until no launch is being recorded.
  void on_api_enter() {
    {
      const std::lock_guard wait(state->turnstile);
    }
    shared_ = std::shared_lock(state->gpu);
  }

  void enter_to_record(const std::string& symbol, std::int64_t number, const LaunchCall& call) {
    symbol_ = symbol;
    number_ = number;
    turnstile_ = std::unique_lock(state->turnstile);
    exclusive_lock_ =
        std::unique_lock(state->gpu, std::chrono::duration<double>(state->settings.timeout));
    run_or_skip_capture([&] {
      if (!exclusive_lock_)
        throw CaptureError("another thread's call was still running after --timeout");
      // Waiting for the GPU would invalidate the graph.
      if (state->graphs_being_built > 0)
        throw CaptureError("another thread was building a CUDA graph");
      recorder_.emplace(state->settings, state->modules, state->images, state->textures, symbol,
                        call);
    });
  }

  void on_api_exit(CUresult result) {
    if (!recorder_) return;
    run_or_skip_capture([&] {
      check(result);
      Recording recording = recorder_->finish();
      recording.launch = number_;
      cuptiActivityFlushAll(0);  // So that timings of recorded kernels survive a crash.
      state->registry.keep(symbol_, std::move(recording));
    });
  }

 private:
  template <typename Step>
  void run_or_skip_capture(Step step) {
    try {
      step();
    } catch (const std::exception& error) {
      state->registry.reject(symbol_, error.what());
    }
  }

  std::shared_lock<std::shared_timed_mutex> shared_;
  std::unique_lock<std::mutex> turnstile_;
  std::unique_lock<std::shared_timed_mutex> exclusive_lock_;
  std::string symbol_;
  std::int64_t number_ = 0;
  std::optional<Recorder> recorder_;
};

/// The parameters of cuLaunchKernel and cuLaunchCooperativeKernel have a common prefix.
LaunchCall launch_call(Call kind, const void* parameters) {
  if (kind == Call::launch_ex) {
    const auto& given = *static_cast<const cuLaunchKernelEx_params*>(parameters);
    return {given.f, *given.config, given.kernelParams, given.extra};
  }
  const auto& given = *static_cast<const cuLaunchKernel_params*>(parameters);
  return {given.f,
          {given.gridDimX, given.gridDimY, given.gridDimZ, given.blockDimX, given.blockDimY,
           given.blockDimZ, given.sharedMemBytes, given.hStream},
          given.kernelParams,
          kind == Call::launch ? given.extra : nullptr,
          kind == Call::launch_cooperative};
}

void count_graphs(Call kind, CUresult result) {
  if (kind == Call::begins_graph && result == CUDA_SUCCESS) ++state->graphs_being_built;
  if (kind == Call::ends_graph &&
      (result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
       result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED))
    --state->graphs_being_built;
}

/// All but the unloads take the address of a new handle, and then the source of that handle.
void on_image_call(Call kind, const CUpti_CallbackData& data) {
  if (data.callbackSite != CUPTI_API_EXIT ||
      *static_cast<const CUresult*>(data.functionReturnValue) != CUDA_SUCCESS)
    return;
  const auto* parameters = static_cast<void* const*>(data.functionParams);
  inject::ModuleImages& images = state->images;
  if (kind == Call::unloads) return images.remove(parameters[0]);
  const void* handle = *static_cast<void* const*>(parameters[0]);
  void* source = parameters[1];
  if (kind == Call::loads_image) images.add_image(handle, source);
  if (kind == Call::loads_file) images.add_file(handle, static_cast<const char*>(source));
  if (kind == Call::gets_module) images.add_alias(handle, source);
  CUlibrary library = nullptr;
  if (kind == Call::gets_function &&
      cuKernelGetLibrary(&library, static_cast<CUkernel>(source)) == CUDA_SUCCESS)
    images.add_alias(handle, library);
}

/// Only after the driver has accepted the call, so that its parameters are safe to read.
void list_launch(Call kind, const CUpti_CallbackData& data) {
  if (!state->registry.lists_launches(data.symbolName)) return;
  const LaunchCall call = launch_call(kind, data.functionParams);
  std::vector<std::string> arguments = inject::read_arguments(call);
  inject::mask_pointers(arguments);
  state->registry.add_launch(data.symbolName, inject::read_shape(call), std::move(arguments));
}

void on_call(Call kind, const CUpti_CallbackData& data) {
  if (kind >= Call::loads_image) return on_image_call(kind, data);
  // Calls nest, when the recorder or the driver itself makes one. Only the outermost counts.
  thread_local int depth = 0;
  thread_local DriverCallScope* current = nullptr;
  if (data.callbackSite == CUPTI_API_EXIT) {
    if (depth != 1) return void(depth -= depth > 0);
    const std::shared_ptr<void> at_end(nullptr, [](void*) { depth = 0; });
    std::unique_ptr<DriverCallScope> passage(std::exchange(current, nullptr));
    const CUresult result = *static_cast<const CUresult*>(data.functionReturnValue);
    count_graphs(kind, result);
    if (kind <= Call::launch_cooperative && data.symbolName && result == CUDA_SUCCESS)
      list_launch(kind, data);
    if (passage) passage->on_api_exit(result);
    passage.reset();
    if (kind != Call::makes_texture || result != CUDA_SUCCESS) return;
    const std::lock_guard lock(state->turnstile);
    state->textures.insert(
        *static_cast<const cuTexObjectCreate_params*>(data.functionParams)->pTexObject);
    return;
  }
  if (++depth > 1) return;
  current = new DriverCallScope;
  const bool launches =
      kind <= Call::launch_cooperative && data.symbolName && state->graphs_being_built == 0;
  if (const auto number =
          launches ? state->registry.register_launch(data.symbolName) : std::nullopt) {
    current->enter_to_record(data.symbolName, *number, launch_call(kind, data.functionParams));
  } else {
    current->on_api_enter();
  }
}

void on_module(CUpti_CallbackId event, const CUpti_ResourceData& data) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
  if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    state->modules.add(module.moduleId, {module.pCubin, module.cubinSize});
  } else {
    state->modules.remove(module.moduleId);
  }
}

/// An exception here loses part of the capture, but never terminates the program.
template <typename Step>
void run_ignoring_exceptions(Step step) noexcept {
  const int error_number = errno;
  try {
    step();
  } catch (...) {  // NOLINT(bugprone-empty-catch): nothing may reach the user's program
  }
  errno = error_number;
}

void on_event(void*, CUpti_CallbackDomain domain, CUpti_CallbackId event, const void* data) {
  if (state->is_fork) return;
  run_ignoring_exceptions([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      on_module(event, *static_cast<const CUpti_ResourceData*>(data));
    } else {
      on_call(state->calls.at(event), *static_cast<const CUpti_CallbackData*>(data));
    }
  });
}

void take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t filled) {
  run_ignoring_exceptions([&] {
    drain_buffer(buffer, filled, [](const CUpti_Activity* record) {
      const auto& run = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
      if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || !run.name) return;
      const bool is_timed = run.start > 0 && run.end > run.start;
      state->registry.add_run(run.name, {run.blockX, run.blockY, run.blockZ},
                              {run.gridX, run.gridY, run.gridZ},
                              is_timed ? static_cast<std::int64_t>(run.end - run.start) : 0);
    });
    state->registry.save_periodically();
  });
}

void at_exit() {
  if (state->is_fork) return;
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  run_ignoring_exceptions([] { state->registry.save(); });
}

void start(const std::string& settings) {
  state = new State{Settings::decode(settings)};
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cuptiSubscribe(&subscriber, on_event, nullptr) != CUPTI_SUCCESS) return;
  for (CUpti_CallbackId id = 1; id < state->calls.size(); ++id) {
    const char* name = "";
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    state->calls[id] = classify_call(name);
    if (state->calls[id] != Call::ignored)
      cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  cuptiActivityRegisterCallbacks(give_buffer<activity_bytes>, take_buffer);
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  std::atexit(at_exit);
  pthread_atfork(nullptr, nullptr, [] { state->is_fork = true; });
  state->registry.save();
}

}  // namespace
}  // namespace cutune::capture

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  using namespace cutune::capture;
  const char* settings = std::getenv(Settings::variable);
  if (settings && !state) run_ignoring_exceptions([&] { start(settings); });
  return 1;
}
