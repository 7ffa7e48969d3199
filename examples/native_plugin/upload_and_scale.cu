// Uploads an array in chunks, and scales each chunk while the next one is on its way.
#include <cutune/plugin.hpp>

__global__ void scale(float* data, size_t count) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) data[i] *= 2;
}

class UploadAndScale {
 public:
  static constexpr const char* declaration = R"({
    "variables": {"n": "2**22"},
    "parameters": {"chunks": [1, 2, 4, 8], "block_x": [128, 256, 512]},
    "threads": ["n"]
  })";

  explicit UploadAndScale(const cutune::Values& variables)
      : host_(variables.integer("n"), 1.5F), device_(host_.size()) {}

  void configure(const cutune::Values& parameters) {
    chunks_ = parameters.integer("chunks");
    block_ = parameters.integer("block_x");
  }

  // A run overwrites all that it reads on the device, so there is nothing to restore.
  void reset(cudaStream_t /*stream*/) {}

  void enqueue(cudaStream_t stream) {
    for (const cutune::SideStream& side : sides_) side.fork(stream);
    for (size_t chunk = 0; chunk < chunks_; ++chunk) {
      const size_t first = host_.size() * chunk / chunks_;
      const size_t count = host_.size() * (chunk + 1) / chunks_ - first;
      cudaStream_t side = sides_[chunk % 2].get();
      cutune::check(cudaMemcpyAsync(device_.data() + first, &host_[first], count * sizeof(float),
                                    cudaMemcpyDefault, side));
      scale<<<grid(), block_, 0, side>>>(device_.data() + first, count);
    }
    for (const cutune::SideStream& side : sides_) side.join(stream);
  }

  std::vector<CutuneOutput> outputs() {
    return {cutune::output("data", device_.data(), device_.size())};
  }
  std::vector<CutuneKernel> kernels() { return {cutune::kernel(scale, grid(), block_)}; }

 private:
  unsigned grid() const { return host_.size() / chunks_ / block_ + 1; }

  std::vector<float> host_;
  cutune::DeviceArray<float> device_;
  cutune::SideStream sides_[2];
  size_t chunks_ = 1;
  unsigned block_ = 256;
};

CUTUNE_PLUGIN(UploadAndScale)
