// A fully unrolled 2D convolution: quick to run and slow to compile, as much tuned code is.
// The image has a border of radius pixels on each side. block_x, block_y, tile_x and tile_y are
// macros.
constexpr int radius = 7;
constexpr int taps = 2 * radius + 1;

__constant__ float weights[taps * taps];

extern "C" __global__ void __launch_bounds__(block_x* block_y)
    convolution(float* out, const float* in, int w, int h) {
  constexpr int width = block_x * tile_x;
  constexpr int height = block_y * tile_y;
  __shared__ float staged[height + 2 * radius][width + 2 * radius];
  const int left = blockIdx.x * width;
  const int top = blockIdx.y * height;
  for (int y = threadIdx.y; y < height + 2 * radius; y += block_y) {
    for (int x = threadIdx.x; x < width + 2 * radius; x += block_x) {
      const bool inside = top + y < h + 2 * radius && left + x < w + 2 * radius;
      staged[y][x] = inside ? in[(top + y) * (w + 2 * radius) + left + x] : 0;
    }
  }
  __syncthreads();

  float sums[tile_y][tile_x] = {};
#pragma unroll
  for (int dy = 0; dy < taps; ++dy) {
#pragma unroll
    for (int dx = 0; dx < taps; ++dx) {
#pragma unroll
      for (int y = 0; y < tile_y; ++y) {
#pragma unroll
        for (int x = 0; x < tile_x; ++x) {
          sums[y][x] += staged[threadIdx.y + y * block_y + dy][threadIdx.x + x * block_x + dx] *
                        weights[dy * taps + dx];
        }
      }
    }
  }
#pragma unroll
  for (int y = 0; y < tile_y; ++y) {
#pragma unroll
    for (int x = 0; x < tile_x; ++x) {
      const int row = top + threadIdx.y + y * block_y;
      const int column = left + threadIdx.x + x * block_x;
      if (row < h && column < w) out[row * w + column] = sums[y][x];
    }
  }
}
