// C = A * B for row-major floats: A is m by k, and B is k by n.
//
// A block of BX by BY threads computes a tile of C, and each thread TX by TY of its elements in
// registers. The block stages TK columns of A and TK rows of B at a time in shared memory.
template <int BX, int BY, int TX, int TY, int TK>
__global__ void __launch_bounds__(BX* BY) matmul(float* __restrict__ c, const float* __restrict__ a,
                                                 const float* __restrict__ b, int m, int n, int k) {
  constexpr int tile_width = BX * TX;
  constexpr int tile_height = BY * TY;
  __shared__ float a_tile[TK]
                         [tile_height + 1];  // Transposed; the spare column avoids bank conflicts.
  __shared__ float b_tile[TK][tile_width];
  const int thread = threadIdx.y * BX + threadIdx.x;
  const int top = blockIdx.y * tile_height;
  const int left = blockIdx.x * tile_width;

  float sums[TY][TX] = {};
  for (int start = 0; start < k; start += TK) {
#pragma unroll
    for (int i = thread; i < tile_height * TK; i += BX * BY) {
      const int row = top + i / TK;
      const int depth = start + i % TK;
      a_tile[i % TK][i / TK] = row < m && depth < k ? a[static_cast<size_t>(row) * k + depth] : 0;
    }
#pragma unroll
    for (int i = thread; i < tile_width * TK; i += BX * BY) {
      const int depth = start + i / tile_width;
      const int column = left + i % tile_width;
      b_tile[i / tile_width][i % tile_width] =
          depth < k && column < n ? b[static_cast<size_t>(depth) * n + column] : 0;
    }
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < TK; ++depth) {
#pragma unroll
      for (int y = 0; y < TY; ++y) {
#pragma unroll
        for (int x = 0; x < TX; ++x) {
          sums[y][x] += a_tile[depth][y * BY + threadIdx.y] * b_tile[depth][x * BX + threadIdx.x];
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int y = 0; y < TY; ++y) {
#pragma unroll
    for (int x = 0; x < TX; ++x) {
      const int row = top + y * BY + threadIdx.y;
      const int column = left + x * BX + threadIdx.x;
      if (row < m && column < n) c[static_cast<size_t>(row) * n + column] = sums[y][x];
    }
  }
}

extern "C" __global__ void matmul_plain(float* c, const float* a, const float* b, int m, int n,
                                        int k) {
  const size_t column = blockIdx.x * blockDim.x + threadIdx.x;
  const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || column >= n) return;
  float sum = 0;
  for (size_t depth = 0; depth < k; ++depth) sum += a[row * k + depth] * b[depth * n + column];
  c[row * n + column] = sum;
}
