#include "device/cuda/texture.h"

#include <algorithm>
#include <map>

#include "device/cuda/buffer_initializer.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

CUarray_format get_array_format(const Buffer& buffer) {
  static const std::map<Scalar, CUarray_format> formats{
      {Scalar::i8, CU_AD_FORMAT_SIGNED_INT8},   {Scalar::u8, CU_AD_FORMAT_UNSIGNED_INT8},
      {Scalar::i16, CU_AD_FORMAT_SIGNED_INT16}, {Scalar::u16, CU_AD_FORMAT_UNSIGNED_INT16},
      {Scalar::i32, CU_AD_FORMAT_SIGNED_INT32}, {Scalar::u32, CU_AD_FORMAT_UNSIGNED_INT32},
      {Scalar::f16, CU_AD_FORMAT_HALF},         {Scalar::f32, CU_AD_FORMAT_FLOAT}};
  return formats.at(buffer.fields.front().scalar);
}

CUDA_TEXTURE_DESC make_texture_descriptor(const TextureSampling& sampling) {
  CUDA_TEXTURE_DESC description{};
  // TextureSampling::Address lists the modes in the driver's order.
  std::ranges::fill(description.addressMode, static_cast<CUaddress_mode>(sampling.address));
  description.filterMode =
      sampling.linear_filter ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  if (sampling.normalized_coordinates) description.flags |= CU_TRSF_NORMALIZED_COORDINATES;
  if (!sampling.normalized_values) description.flags |= CU_TRSF_READ_AS_INTEGER;
  return description;
}

void check_accepted(CUresult result, const Buffer& buffer) {
  if (result == CUDA_ERROR_INVALID_VALUE) {
    throw InputError(
        "the GPU refuses the texture '{}': its size is past the limit, or its type "
        "cannot be sampled that way",
        buffer.name);
  }
  check(result);
}

}  // namespace

TextureObject::TextureObject(Gpu& gpu, const Buffer& buffer, Address data) {
  const CUDA_RESOURCE_DESC resource = buffer.texture->size.empty()
                                          ? copy_to_linear_memory(gpu, buffer, data)
                                          : copy_to_array(gpu, buffer, data);
  const CUDA_TEXTURE_DESC sampling = make_texture_descriptor(buffer.texture->sampling);
  check_accepted(cuTexObjectCreate(&handle_, &resource, &sampling, nullptr), buffer);
}

CUDA_RESOURCE_DESC TextureObject::copy_to_linear_memory(Gpu& gpu, const Buffer& buffer,
                                                        Address data) {
  const std::int64_t bytes = compute_bytes(buffer, buffer.count);
  linear_ = Memory::on_device(bytes);
  gpu.copy(linear_->address(), data, bytes);
  CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {linear_->address(), get_array_format(buffer),
                         static_cast<unsigned>(buffer.fields.size()), static_cast<size_t>(bytes)};
  return resource;
}

CUDA_RESOURCE_DESC TextureObject::copy_to_array(Gpu& gpu, const Buffer& buffer, Address data) {
  std::vector<std::size_t> size(buffer.texture->size.begin(), buffer.texture->size.end());
  size.resize(3);  // An axis that the array lacks is 0 in its description, and 1 in a copy.
  const CUDA_ARRAY3D_DESCRIPTOR description{size[0],
                                            size[1],
                                            size[2],
                                            get_array_format(buffer),
                                            static_cast<unsigned>(buffer.fields.size()),
                                            0};
  CUarray array = nullptr;
  check_accepted(cuArray3DCreate(&array, &description), buffer);
  array_.reset(array);

  CUDA_MEMCPY3D copy{};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = data;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.WidthInBytes = copy.srcPitch = size[0] * buffer.element_size;
  copy.Height = copy.srcHeight = std::max<std::size_t>(size[1], 1);
  copy.Depth = std::max<std::size_t>(size[2], 1);
  check(cuMemcpy3DAsync(&copy, gpu.stream()));

  CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = array;
  return resource;
}

}  // namespace cutune::cuda
