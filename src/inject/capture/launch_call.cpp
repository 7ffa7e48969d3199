#include "inject/capture/launch_call.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "formats/capture_index.h"

namespace cutune::inject {
namespace {

std::span<const CUlaunchAttribute> get_attributes(const LaunchCall& call) {
  return {call.config.attrs, call.config.numAttrs};
}

/// The driver also accepts all arguments in one buffer.
std::string_view get_packed_arguments(void** extra) {
  const char* buffer = nullptr;
  std::size_t byte_count = 0;
  for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) byte_count = *static_cast<std::size_t*>(extra[1]);
  }
  return buffer ? std::string_view(buffer, byte_count) : "";
}

bool is_device_address(CUdeviceptr word) {
  constexpr CUdeviceptr min_address = 1ULL << 32;
  constexpr CUdeviceptr max_address = 1ULL << 56;
  const auto is_mapped = [](CUdeviceptr address) {
    CUdeviceptr start = 0;
    return cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address) ==
           CUDA_SUCCESS;
  };
  // A pointer may mark the end of an allocation.
  return word >= min_address && word < max_address && (is_mapped(word) || is_mapped(word - 1));
}

}  // namespace

LaunchShape read_shape(const LaunchCall& call) {
  const CUlaunchConfig& config = call.config;
  LaunchShape shape{.block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                    .grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                    .shared_bytes = config.sharedMemBytes};
  for (const auto& [id, padding, value] : get_attributes(call)) {
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
      shape.carveout = static_cast<int>(value.sharedMemCarveout);
  }
  return shape;
}

bool is_cooperative(const LaunchCall& call) {
  return call.is_cooperative ||
         std::ranges::any_of(get_attributes(call), [](const CUlaunchAttribute& attribute) {
           return attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                  attribute.value.cooperative != 0;
         });
}

std::vector<std::string> read_arguments(const LaunchCall& call) {
  CUmodule module = nullptr;
  const bool is_function = cuFuncGetModule(&module, call.function) == CUDA_SUCCESS;
  std::size_t offset = 0;
  std::size_t byte_count = 0;
  const auto has_parameter = [&](std::size_t index) {
    const auto kernel = reinterpret_cast<CUkernel>(call.function);
    return (is_function
                ? cuFuncGetParamInfo(call.function, index, &offset, &byte_count)
                : cuKernelGetParamInfo(kernel, index, &offset, &byte_count)) == CUDA_SUCCESS;
  };
  const std::string_view packed = get_packed_arguments(call.extra);
  std::vector<std::string> arguments;
  for (std::size_t i = 0; has_parameter(i); ++i) {
    if (call.parameters) {
      arguments.emplace_back(static_cast<const char*>(call.parameters[i]), byte_count);
    } else {
      arguments.emplace_back(packed.substr(std::min(offset, packed.size()), byte_count))
          .resize(byte_count);
    }
  }
  return arguments;
}

void mask_pointers(std::vector<std::string>& arguments) {
  for (std::string& bytes : arguments) {
    CUdeviceptr word = 0;
    for (std::size_t offset = 0; offset + sizeof word <= bytes.size(); offset += sizeof word) {
      std::memcpy(&word, &bytes[offset], sizeof word);
      if (is_device_address(word))
        std::memcpy(&bytes[offset], &capture::pointer_placeholder, sizeof word);
    }
  }
}

}  // namespace cutune::inject
