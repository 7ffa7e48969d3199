// The compiler's output for one kernel.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cutune {

/// x, y and z. Wider than CUDA's dim3, so that an oversized grid can be detected.
using Dim3 = std::array<std::int64_t, 3>;

struct KernelResources {
  int registers = 0;  ///< For each thread.
  int barriers = 0;
  std::int64_t static_shared_bytes = 0;
  std::int64_t stack_bytes = 0;
  std::int64_t spill_store_bytes = 0;
  std::int64_t spill_load_bytes = 0;
  std::int64_t max_threads = 0;         ///< From `__launch_bounds__`; 0 without.
  Dim3 required_block{};                ///< From `__block_size__`; zeros without.
  Dim3 required_cluster{};              ///< From `__cluster_dims__`; zeros without.
  std::int64_t max_cluster_blocks = 0;  ///< From `__launch_bounds__`; 0 without.
  bool grid_counts_clusters = false;    ///< From `__block_size__`.
};

struct CompiledKernel {
  std::string cubin;
  std::string ptx;     ///< The PTX of the cubin. May be empty for a capture.
  std::string symbol;  ///< The kernel's name in the cubin.
  /// Equal for two kernels only if they run the same machine code on the same constants.
  std::string code_hash;
  std::string compiler;            ///< "nvrtc" or "nvcc".
  std::vector<std::string> flags;  ///< The compiler's flags, without temporary paths.
  KernelResources resources;
  std::vector<std::string> parameter_types;  ///< As `Type::name` spells them.
  /// For each variable that the job sets: its name in the source, and its name in the cubin.
  std::map<std::string, std::string> symbols;
  /// Names in the cubin of the `__device__` variables that the kernel references.
  std::vector<std::string> globals;
  /// Names in the source of the `__constant__` variables that the kernel reads, but which neither
  /// an initializer nor the job sets.
  std::vector<std::string> unset_constants;
  /// Likewise for the `__device__` variables that may be the kernel's inputs or outputs.
  std::vector<std::string> unlisted_variables;
};

}  // namespace cutune
