#pragma once

#include <optional>

#include "core/problem.h"
#include "device/cuda/gpu.h"

namespace cutune::cuda {

/// A texture object over its own copy of a buffer's data.
class TextureObject {
 public:
  TextureObject(Gpu& gpu, const Buffer& buffer, Address data);
  TextureObject(const TextureObject&) = delete;
  TextureObject& operator=(const TextureObject&) = delete;
  ~TextureObject() { cuTexObjectDestroy(handle_); }

  CUtexObject handle() const { return handle_; }

 private:
  CUDA_RESOURCE_DESC copy_to_linear_memory(Gpu& gpu, const Buffer& buffer, Address data);
  CUDA_RESOURCE_DESC copy_to_array(Gpu& gpu, const Buffer& buffer, Address data);

  std::optional<Memory> linear_;
  Owned<CUarray, cuArrayDestroy> array_;
  CUtexObject handle_ = 0;
};

}  // namespace cutune::cuda
