// An open GPU: its single stream, the helper kernels, and their result buffer.
#pragma once

#include <map>
#include <span>
#include <string>

#include "core/device.h"
#include "device/cuda/driver.h"
#include "device/cuda/memory.h"

namespace cutune::cuda {

/// A sample of many short launches may exceed a timeout that each launch meets.
constexpr double grace_seconds = 0.05;

class Gpu {
 public:
  static constexpr std::size_t result_words = 4096;

  explicit Gpu(const DeviceInfo& info);

  const DeviceInfo& info() const { return info_; }
  CUstream stream() const { return stream_.get(); }

  /// Enqueues the helper kernel that takes `arguments`, with enough threads for `items`.
  template <typename Arguments>
  void run(Arguments arguments, Word items) {
    launch(Arguments::kernel, &arguments, compute_block_count(items), helper_block);
  }

  template <typename Arguments>
  void run_one_thread(Arguments arguments) {
    launch(Arguments::kernel, &arguments, 1, 1);
  }

  void copy(Address to, Address from, std::int64_t bytes) const;
  void record(const Event& event) const;

  /// Waits for `start`, then up to `timeout` seconds for `stop`.
  double microseconds_between(const Event& start, const Event& stop, double timeout) const;

  /// Zeroes `count` words for helper kernels to accumulate into, and returns the address of the
  /// first.
  Address clear_results(std::size_t count);
  /// Waits for the stream. The span is valid until the next call.
  std::span<const Word> read_results(std::size_t count);

 private:
  static constexpr unsigned helper_block = 256;

  unsigned compute_block_count(Word items) const;
  void launch(const char* kernel, void* arguments, unsigned blocks, unsigned threads);

  DeviceInfo info_;
  Owned<CUstream, cuStreamDestroy> stream_;
  Owned<CUmodule, cuModuleUnload> helpers_;
  std::map<std::string, CUfunction> functions_;
  Memory results_;
  Memory results_on_host_;
};

}  // namespace cutune::cuda
