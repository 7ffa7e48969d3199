#include "device/cuda/loaded_kernel.h"

#include <cstring>

namespace cutune::cuda {
namespace {

unsigned narrow(std::int64_t size) { return static_cast<unsigned>(size); }

}  // namespace

LoadedKernel::LoadedKernel(Gpu& gpu, const CompiledKernel& kernel) : gpu_(gpu) {
  CUmodule module = nullptr;
  check(cuModuleLoadData(&module, kernel.cubin.data()));
  module_.reset(module);
  check(cuModuleGetFunction(&function_, module, kernel.symbol.c_str()));
  if (gpu.info().limits.max_cluster_blocks > 8) {
    check(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
  }
  needs_cluster_ = get_attribute(function_, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) != 0 &&
                   get_attribute(function_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) == 0;
  for (const auto& [name, in_cubin] : kernel.symbols) symbols_[name] = locate(in_cubin);
  for (const std::string& name : kernel.globals) {
    const Variable variable = locate(name);
    const auto bytes = static_cast<std::int64_t>(variable.bytes);
    globals_.push_back({variable, Memory::allocate_with_host_fallback(bytes)});
    gpu.copy(globals_.back().initial.address(), variable.address, bytes);
  }
}

LoadedKernel::Variable LoadedKernel::locate(const std::string& name) const {
  Variable variable;
  check(cuModuleGetGlobal(&variable.address, &variable.bytes, module_.get(), name.c_str()));
  return variable;
}

void LoadedKernel::reset_globals() const {
  for (const auto& [variable, initial] : globals_) {
    gpu_.copy(variable.address, initial.address(), static_cast<std::int64_t>(variable.bytes));
  }
}

/// Shared memory above 48 KiB requires an opt-in. The limit only grows, since graphs built for
/// earlier launches of this kernel still depend on it.
void LoadedKernel::allow(const LaunchShape& shape) const {
  constexpr auto allowance = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (shape.shared_bytes > get_attribute(function_, allowance)) {
    check(cuFuncSetAttribute(function_, allowance, static_cast<int>(shape.shared_bytes)));
  }
}

void LoadedKernel::enqueue(const Launch& launch, const std::vector<Address>& buffers) const {
  std::vector<Argument> arguments = launch.arguments;
  std::vector<void*> pointers;
  for (Argument& argument : arguments) {
    for (const auto [offset, buffer] : argument.slots) {
      Address address = 0;
      std::memcpy(&address, &argument.bytes[offset], sizeof address);
      address += buffers[buffer];
      std::memcpy(&argument.bytes[offset], &address, sizeof address);
    }
    pointers.push_back(argument.bytes.data());
  }

  const auto& [block, grid, cluster, shared_bytes, carveout] = launch.shape;
  std::vector<CUlaunchAttribute> attributes;
  if (volume(cluster) > 1 || needs_cluster_) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION});
    attributes.back().value.clusterDim = {narrow(cluster[0]), narrow(cluster[1]),
                                          narrow(cluster[2])};
  }
  if (carveout >= 0) {
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT});
    attributes.back().value.sharedMemCarveout = carveout;
  }
  const CUlaunchConfig config{narrow(grid[0]),      narrow(grid[1]),
                              narrow(grid[2]),      narrow(block[0]),
                              narrow(block[1]),     narrow(block[2]),
                              narrow(shared_bytes), gpu_.stream(),
                              attributes.data(),    static_cast<unsigned>(attributes.size())};
  allow(launch.shape);
  check(cuLaunchKernelEx(&config, function_, pointers.data(), nullptr));
}

std::int64_t LoadedKernel::get_static_shared_bytes() const {
  return get_attribute(function_, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
}

Dim3 LoadedKernel::count_blocks(const LaunchShape& shape) const {
  const Dim3 cluster{get_attribute(function_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                     get_attribute(function_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                     get_attribute(function_, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  const bool must_be_set =
      get_attribute(function_, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) != 0;
  return get_block_counts(
      shape, {.required_cluster = cluster, .grid_counts_clusters = cluster[0] > 0 && !must_be_set});
}

int LoadedKernel::blocks_per_sm(const LaunchShape& shape) const {
  // The query takes the carve-out from the function, while a launch carries its own.
  constexpr auto carveout = CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT;
  allow(shape);
  check(cuFuncSetAttribute(function_, carveout, shape.carveout));
  int blocks = 0;
  check(cuOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, function_, static_cast<int>(volume(shape.block)), shape.shared_bytes));
  check(cuFuncSetAttribute(function_, carveout, CU_SHAREDMEM_CARVEOUT_DEFAULT));
  return blocks;
}

}  // namespace cutune::cuda
