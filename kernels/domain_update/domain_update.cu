// Updates a 3D field in slabs, each on a stream of its own, and copies each slab back to the host.
#include <cutune/plugin.hpp>

#include <algorithm>
#include <array>

namespace {

constexpr int most_streams = 16;

struct Field {
  const float* values;
  int nx;
  int ny;
  int nz;
  int steps;
};

/// Diffusion from the neighbours, then some steps of a local reaction.
__device__ float updated(const Field& field, int x, int y, int z) {
  const auto at = [&](int i, int j, int k) {
    const size_t row =
        static_cast<size_t>(min(max(k, 0), field.nz - 1)) * field.ny + min(max(j, 0), field.ny - 1);
    return field.values[row * field.nx + min(max(i, 0), field.nx - 1)];
  };
  const float around = at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z) +
                       at(x, y, z - 1) + at(x, y, z + 1);
  float u = 0.4F * at(x, y, z) + 0.1F * around;
  for (int step = 0; step < field.steps; ++step) u += 0.002F * u * (1 - u * u);
  return u;
}

__global__ void update_slab(float* out, Field field, int first_z) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = first_z + blockIdx.z;
  if (x < field.nx && y < field.ny)
    out[(static_cast<size_t>(z) * field.ny + y) * field.nx + x] = updated(field, x, y, z);
}

__global__ void update_plain(float* out, Field field, size_t cells) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < cells)
    out[i] = updated(field, i % field.nx, i / field.nx % field.ny, i / field.nx / field.ny);
}

__global__ void initialize(float* values, size_t cells) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < cells) values[i] = sinf(static_cast<float>(i % 100003));
}

unsigned blocks_for(size_t threads, unsigned block) {
  return static_cast<unsigned>((threads + block - 1) / block);
}

class DomainUpdate {
 public:
  // No streams at all is the reference: one flat kernel, then one copy.
  static constexpr const char* declaration = R"({
    "variables": {"nx": 256, "ny": 256, "nz": 256, "steps": 200},
    "parameters": {
      "streams": [1, 2, 4, 8, 16],
      "memory": ["pinned", "pageable"],
      "block_x": [16, 32, 128],
      "block_y": [2, 8, 16],
      "block_z": [1]
    },
    "constraints": ["64 <= block_x * block_y <= 256"],
    "threads": ["nx", "ny", "nz"],
    "baseline": {"streams": 1, "memory": "pinned", "block_x": 16, "block_y": 16, "block_z": 1},
    "reference": {"parameters": {"streams": 0}}
  })";

  explicit DomainUpdate(const cutune::Values& variables)
      : field_{nullptr, size(variables, "nx"), size(variables, "ny"), size(variables, "nz"),
               size(variables, "steps")},
        plane_(static_cast<size_t>(field_.nx) * field_.ny),
        in_(plane_ * field_.nz),
        out_(in_.size()),
        pageable_(in_.size()) {
    field_.values = in_.data();
    void* pinned = nullptr;
    cutune::check(cudaMallocHost(&pinned, out_.bytes()));
    pinned_.reset(pinned);
    initialize<<<blocks_for(in_.size(), 256), 256>>>(in_.data(), in_.size());
  }

  void configure(const cutune::Values& parameters) {
    slabs_ = static_cast<int>(parameters.integer("streams"));
    if (slabs_ < 0 || slabs_ > std::min(most_streams, field_.nz))
      throw std::runtime_error("too many streams");
    block_ = dim3(parameters.integer("block_x"), parameters.integer("block_y"));
    host_ = parameters.text("memory") == "pinned" ? static_cast<float*>(pinned_.get())
                                                  : pageable_.data();
  }

  void reset(cudaStream_t stream) {
    cutune::check(cudaMemsetAsync(out_.data(), 0xff, out_.bytes(), stream));
  }

  void enqueue(cudaStream_t stream) {
    if (slabs_ == 0) {
      update_plain<<<blocks_for(out_.size(), 256), 256, 0, stream>>>(out_.data(), field_,
                                                                     out_.size());
      return copy_back(0, field_.nz, stream);
    }
    for (int slab = 0; slab < slabs_; ++slab) streams_[slab].fork(stream);
    for (int slab = 0; slab < slabs_; ++slab) {
      update_slab<<<grid(slab), block_, 0, streams_[slab].get()>>>(out_.data(), field_,
                                                                   first_z(slab));
      copy_back(first_z(slab), first_z(slab + 1), streams_[slab].get());
    }
    for (int slab = 0; slab < slabs_; ++slab) streams_[slab].join(stream);
  }

  std::vector<CutuneOutput> outputs() { return {cutune::output("field", host_, out_.size())}; }

  std::vector<CutuneKernel> kernels() {
    if (slabs_ == 0) return {};
    return {cutune::kernel(update_slab, grid(0), block_)};
  }

 private:
  static int size(const cutune::Values& variables, const char* name) {
    const long long value = variables.integer(name);
    if (value < 1 || value > 65535)
      throw std::runtime_error(std::string(name) + " must be from 1 to 65535");
    return static_cast<int>(value);
  }

  int first_z(int slab) const { return field_.nz * slab / slabs_; }

  dim3 grid(int slab) const {
    return dim3(blocks_for(field_.nx, block_.x), blocks_for(field_.ny, block_.y),
                first_z(slab + 1) - first_z(slab));
  }

  void copy_back(int from_z, int to_z, cudaStream_t stream) {
    cutune::check(cudaMemcpyAsync(host_ + from_z * plane_, out_.data() + from_z * plane_,
                                  (to_z - from_z) * plane_ * sizeof(float), cudaMemcpyDeviceToHost,
                                  stream));
  }

  Field field_;
  size_t plane_;
  cutune::DeviceArray<float> in_;
  cutune::DeviceArray<float> out_;
  std::vector<float> pageable_;
  std::unique_ptr<void, cudaError_t (*)(void*)> pinned_{nullptr, cudaFreeHost};
  std::array<cutune::SideStream, most_streams> streams_;
  int slabs_ = 1;
  dim3 block_;
  float* host_ = nullptr;
};

}  // namespace

CUTUNE_PLUGIN(DomainUpdate)
