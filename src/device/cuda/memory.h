#pragma once

#include <cstdint>
#include <memory>

#include "core/rounding.h"
#include "device/cuda/helper_arguments.h"

namespace cutune::cuda {

/// Free device memory, minus what the driver needs for modules, graphs and stacks.
std::int64_t available_bytes();

/// Memory that kernels can use.
class Memory {
 public:
  static Memory on_device(std::int64_t bytes);
  /// Pinned, so the host can use it too.
  static Memory on_host(std::int64_t bytes);
  /// Allocates on the device if `bytes` fit, else on the host.
  static Memory allocate_with_host_fallback(std::int64_t bytes);

  Address address() const { return reinterpret_cast<Address>(held_.get()); }

 private:
  using Free = void (*)(void*);
  Memory(void* pointer, Free free) : held_(pointer, free) {}

  std::unique_ptr<void, Free> held_;
};

/// Device memory with unmapped addresses on both sides, so that an out-of-bounds access faults.
class GuardPageMemory {
 public:
  /// Allocates at least `bytes`.
  GuardPageMemory(std::int64_t bytes, int device);
  GuardPageMemory(const GuardPageMemory&) = delete;
  GuardPageMemory& operator=(const GuardPageMemory&) = delete;
  ~GuardPageMemory();

  Address begin() const;
  Address end() const { return begin() + size_; }
  std::int64_t size() const { return size_; }

 private:
  Address reserved_ = 0;
  std::int64_t size_ = 0;
};

}  // namespace cutune::cuda
