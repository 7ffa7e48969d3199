// c = a + b for w by h matrices, with one thread for each element.
extern "C" __global__ void matrix_add(float* __restrict__ c, const float* __restrict__ a,
                                      const float* __restrict__ b, int w, int h) {
  const size_t x = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) c[y * w + x] = a[y * w + x] + b[y * w + x];
}

// The same matrices as flat arrays.
extern "C" __global__ void matrix_add_plain(float* c, const float* a, const float* b, int w,
                                            int h) {
  const size_t i = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < static_cast<size_t>(w) * h) c[i] = a[i] + b[i];
}
