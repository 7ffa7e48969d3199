#define ITEMS 1

__global__ void copy(float* out, const float* in, int n) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * ITEMS;
  for (int i = first; i < min(first + ITEMS, n); ++i) out[i] = in[i];
}
