#include "job/input/fixed_block.h"

#include <algorithm>
#include <array>

#include "binary/elf/module_image.h"
#include "job/input/kernel_name.h"
#include "support/files.h"

namespace cutune::job {
namespace {

constexpr std::size_t max_cubin_bytes = 1 << 30;

constexpr std::array library_prefixes{
    "libcublas",   "libcudnn", "libcudss", "libcufft",   "libcurand", "libcusolver", "libcusparse",
    "libcutensor", "libnccl",  "libnpp",   "libnvinfer", "libnvjpeg", "libnvshmem",  "libtorch"};

// For libraries that are linked statically, are headers, or generate their code at run time.
constexpr std::array kernel_prefixes{
    "at::",    "c10::",   "cub::",   "cuda::",   "cutlass::", "cutlass3x_", "cutlass_", "thrust::",
    "cublas",  "cudnn",   "cufft",   "curand",   "cusolver",  "cusparse",   "nccl",     "nvjet_",
    "triton_", "ampere_", "hopper_", "maxwell_", "turing_",   "volta_"};

bool is_cluster_launch(const CapturedLaunch& captured) {
  const auto has_cluster = [](const capture::DistinctLaunch& launch) {
    return volume(launch.shape.cluster) > 1;
  };
  return volume(captured.recording.shape.cluster) > 1 ||
         captured.recording.resources.required_cluster[0] > 0 ||
         std::ranges::any_of(captured.distinct_launches, has_cluster);
}

}  // namespace

bool is_library_kernel(const CapturedLaunch& captured) {
  const auto has_prefix = [](const std::string& text, const auto& prefixes) {
    return std::ranges::any_of(prefixes,
                               [&](const char* prefix) { return text.starts_with(prefix); });
  };
  const std::string name = KernelName(captured.use.symbol).name;
  return has_prefix(captured.recording.library, library_prefixes) ||
         has_prefix(name, kernel_prefixes) || name.contains("_xmma_");
}

std::string find_fixed_block_reason(const CapturedLaunch& captured) {
  const capture::Recording& recording = captured.recording;
  if (is_library_kernel(captured)) return "it is a library's kernel";
  if (is_cluster_launch(captured)) return "it is launched in clusters";
  if (binary::has_required_block(os::read_file(captured.data / recording.code, max_cubin_bytes),
                                 captured.use.symbol))
    return "it was compiled for that block alone (.reqntid)";
  // No other block could be verified, and it may be a library's kernel with an unknown name.
  if (recording.ptx.empty() &&
      recording.resources.static_shared_bytes + recording.shape.shared_bytes > 0)
    return "it uses shared memory and the capture holds no PTX for it, which nvcc keeps with "
           "-arch=" +
           recording.architecture;
  return "";
}

}  // namespace cutune::job
