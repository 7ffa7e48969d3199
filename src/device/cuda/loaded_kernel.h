// A user's kernel in the context, with the variables of its module.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/launch.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

class LoadedKernel {
 public:
  struct Variable {
    Address address = 0;
    std::size_t bytes = 0;
  };

  LoadedKernel(Gpu& gpu, const CompiledKernel& kernel);

  /// `buffers` has the address, or the texture object, of each buffer.
  void enqueue(const Launch& launch, const std::vector<Address>& buffers) const;

  /// Enqueues the reset of the `__device__` variables to their initial values.
  void reset_globals() const;
  bool has_globals() const { return !globals_.empty(); }

  /// Null for a captured variable that a kernel compiled from the source does not have.
  const Variable* symbol(const std::string& name) const {
    const auto found = symbols_.find(name);
    return found == symbols_.end() ? nullptr : &found->second;
  }

  /// `name` is the variable's name in the cubin. Throws LaunchFailure.
  Variable locate(const std::string& name) const;

  std::int64_t get_static_shared_bytes() const;
  /// Returns the grid in blocks; a kernel with `__block_size__` is launched with a grid of
  /// clusters.
  Dim3 count_blocks(const LaunchShape& shape) const;

  int blocks_per_sm(const LaunchShape& shape) const;

 private:
  struct Global {
    Variable variable;
    Memory initial;
  };

  void allow(const LaunchShape& shape) const;

  Gpu& gpu_;
  Owned<CUmodule, cuModuleUnload> module_;
  CUfunction function_ = nullptr;
  bool needs_cluster_ = false;  ///< Its `__cluster_dims__` leave the size to the launch.
  std::map<std::string, Variable> symbols_;
  std::vector<Global> globals_;
};

}  // namespace cutune::cuda
