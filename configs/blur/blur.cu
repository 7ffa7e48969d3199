// A 3x3 weighted blur. Each thread makes TILE pixels of one row, a block's width apart.
__constant__ float weights[3][3];

__device__ float blurred(const float* in, int x, int y, int w, int h) {
  float sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const int row = min(max(y + dy, 0), h - 1);
      const int column = min(max(x + dx, 0), w - 1);
      sum += weights[dy + 1][dx + 1] * in[row * w + column];
    }
  }
  return sum;
}

__global__ void blur(float* __restrict__ out, const float* __restrict__ in, int w, int h) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
#pragma unroll
  for (int step = 0; step < TILE; ++step) {
    const int x = (blockIdx.x * TILE + step) * blockDim.x + threadIdx.x;
    if (x < w && y < h) out[y * w + x] = blurred(in, x, y, w, h);
  }
}
