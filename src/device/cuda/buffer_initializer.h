// A Fill prepared for repeated writes to the GPU.
#pragma once

#include <optional>
#include <vector>

#include "core/problem.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

/// Returns one column per field, or a single column if `buffer` is homogeneous.
std::vector<Column> list_columns(const Buffer& buffer, Address address, std::int64_t count);

inline std::int64_t compute_bytes(const Buffer& buffer, std::int64_t count) {
  return count * static_cast<std::int64_t>(buffer.element_size);
}

/// Buffers of the same name get the same seed, independent of the job's other buffers.
Word compute_seed(const Problem& problem, const Buffer& buffer);

class BufferInitializer {
 public:
  /// The arguments must outlive this object.
  BufferInitializer(const Problem& problem, const Buffer& buffer, const Fill& fill)
      : problem_(problem), buffer_(buffer), fill_(fill) {}

  /// Enqueues the writing of `count` elements to each copy.
  void write(Gpu& gpu, Address address, std::int64_t count, Copies copies = {});

  /// The address of a host-generated fill. Valid after `write`.
  Address stored() const { return stored_->address(); }

 private:
  Generator make_generator(Scalar scalar, Word seed) const;
  void store(std::int64_t count);

  const Problem& problem_;
  const Buffer& buffer_;
  const Fill& fill_;
  std::optional<Memory> stored_;  ///< Only for host-generated fills.
  std::int64_t stored_count_ = 0;
};

}  // namespace cutune::cuda
