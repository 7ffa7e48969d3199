// Transposes a w by h matrix. Each block turns its own tile in shared memory, so that both its
// reads and its writes are runs of neighbouring addresses.
extern "C" __global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int w,
                                     int h) {
  extern __shared__ float tile[];
  const unsigned pitch =
      blockDim.x + 1;  // The spare column spreads a tile's column over the banks.
  const unsigned left = blockIdx.x * blockDim.x;
  const unsigned top = blockIdx.y * blockDim.y;
  if (left + threadIdx.x < w && top + threadIdx.y < h) {
    tile[threadIdx.y * pitch + threadIdx.x] =
        in[size_t{top + threadIdx.y} * w + left + threadIdx.x];
  }
  __syncthreads();
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned column = thread / blockDim.y;
  const unsigned row = thread % blockDim.y;
  if (left + column < w && top + row < h) {
    out[size_t{left + column} * h + top + row] = tile[row * pitch + column];
  }
}

extern "C" __global__ void transpose_plain(float* out, const float* in, int w, int h) {
  const size_t x = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[x * h + y] = in[y * w + x];
}
