// Right with a warp or a block for each row, since it strides over the rows.
__global__ void row_sums(float* out, const float* in, int rows, int cols) {
  const int warps = blockDim.x / 32;
  for (int row = blockIdx.x * warps + threadIdx.x / 32; row < rows; row += gridDim.x * warps) {
    float sum = 0;
    for (int column = threadIdx.x % 32; column < cols; column += 32) sum += in[row * cols + column];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
    if (threadIdx.x % 32 == 0) out[row] = sum;
  }
}
