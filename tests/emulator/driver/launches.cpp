// The driver API's modules, launches and graphs.
#include <elf.h>

#include <cstring>
#include <iostream>
#include <utility>

#include "binary/elf/fatbin.h"
#include "binary/elf/module_image.h"
#include "device/cuda/helper_arguments.h"
#include "emulator/driver/context.h"
#include "support/files.h"

namespace emulator = cutune::test::emulator;
using cutune::cuda::Guard;
using emulator::get_context;

struct CUmod_st {
  emulator::Module module;
  std::map<std::string, CUfunc_st> functions;
};

struct CUgraph_st {
  std::uint64_t duration_ns = 0;
};

struct CUgraphExec_st : CUgraph_st {};

namespace {

constexpr std::uint64_t launch_overhead_ns = 1000;

CUgraph capturing_graph = nullptr;

CUresult load_module(CUmodule* module, std::string_view text) {
  *module = new CUmod_st{{text, get_context().global_memory}};
  return CUDA_SUCCESS;
}

std::uint64_t run_kernel(const emulator::Program& program,
                         const emulator::LaunchConfiguration& configuration) {
  emulator::Context& context = get_context();
  try {
    return run_grid(program, configuration, context.global_memory, context.clock_ns) -
           context.clock_ns;
  } catch (const emulator::Fault& fault) {
    std::cerr << "emulator: " << fault.what() << '\n';
    context.sticky_error = CUDA_ERROR_LAUNCH_FAILED;
    return 0;
  }
}

/// Interpreted, this kernel would take most of a test's time.
CUresult run_guard(const Guard& guard) {
  const auto process_zone = [&](std::uint64_t first, int direction, std::size_t damage_index) {
    auto* byte = std::bit_cast<unsigned char*>(first);
    for (std::uint64_t distance = 1; distance <= guard.size; ++distance, byte += direction) {
      const unsigned char expected = guard.pattern >> 8 * (std::bit_cast<std::uint64_t>(byte) % 4);
      if (guard.overrun_extents == 0) *byte = expected;
      if (*byte != expected)
        std::bit_cast<std::uint64_t*>(guard.overrun_extents)[damage_index] = distance;
    }
  };
  process_zone(guard.begin - 1, -1, 0);
  process_zone(guard.end, 1, 1);
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  using namespace cutune::binary;
  const std::string fatbin = cutune::os::read_file(path, 1 << 28);
  for (const FatbinEntry& entry : list_fatbin_entries(fatbin)) {
    if (const auto text = extract_ptx(make_fatbin(entry))) return load_module(module, *text);
  }
  return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

/// keep_ptx.sh appends the PTX to each cubin, whose last part is its program headers.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  Elf64_Ehdr header{};
  std::memcpy(&header, image, sizeof header);
  return load_module(module, static_cast<const char*>(image) + header.e_phoff +
                                 std::size_t{header.e_phnum} * header.e_phentsize);
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  emulator::Program* program = module->module.find_kernel(name);
  if (!program) return CUDA_ERROR_NOT_FOUND;
  *function = &module->functions[name];
  (*function)->name = name;
  (*function)->program = program;
  (*function)->attributes[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] =
      static_cast<int>(program->static_shared_bytes);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* byte_count, CUmodule module,
                           const char* name) {
  const emulator::VariableAddresses& addresses = module->module.get_variable_addresses();
  if (!addresses.contains(name)) return CUDA_ERROR_NOT_FOUND;
  *address = addresses.at(name);
  *byte_count = get_context().global_memory.get_byte_count(*address);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  *value = function->attributes[attribute];
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  function->attributes[attribute] = value;
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* count, CUfunction, int, std::size_t) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream, void** arguments, void**) {
  emulator::Context& context = get_context();
  // The gate waits for the host, which here goes on only when a kernel has ended.
  if (function->name == cutune::cuda::BlockingKernelArgs::kernel ||
      context.sticky_error != CUDA_SUCCESS)
    return context.sticky_error;
  if (function->name == Guard::kernel) return run_guard(*static_cast<const Guard*>(*arguments));
  const emulator::LaunchConfiguration configuration{
      {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes};
  std::string key(reinterpret_cast<const char*>(&configuration), sizeof configuration);
  for (std::vector<std::byte>& parameter : function->program->parameters) {
    const auto* bytes = static_cast<const char*>(*arguments++);
    std::memcpy(parameter.data(), bytes, parameter.size());
    if (parameter.size() < sizeof(void*)) key.append(bytes, parameter.size());
  }
  const auto [duration, is_new] = function->durations_ns.try_emplace(key);
  if (is_new || !capturing_graph) duration->second = run_kernel(*function->program, configuration);
  (capturing_graph ? capturing_graph->duration_ns : context.clock_ns) +=
      launch_overhead_ns + duration->second;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                        config->blockDimX, config->blockDimY, config->blockDimZ,
                        config->sharedMemBytes, config->hStream, arguments, extra);
}

CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode) {
  capturing_graph = new CUgraph_st;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  *graph = std::exchange(capturing_graph, nullptr);
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec* instance, CUgraph graph, unsigned long long) {
  *instance = new CUgraphExec_st{*graph};
  return CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec, CUstream) { return CUDA_SUCCESS; }

CUresult cuGraphLaunch(CUgraphExec instance, CUstream) {
  get_context().clock_ns += instance->duration_ns;
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
  delete instance;
  return CUDA_SUCCESS;
}
