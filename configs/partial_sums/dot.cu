// A dot product in which each block leaves its share in partial[blockIdx.x].
template <typename Sum>
__global__ void dot(float* partial, const float* a, const float* b, int n) {
  extern __shared__ unsigned char storage[];
  Sum* sums = reinterpret_cast<Sum*>(storage);
  Sum own = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    own += a[i] * b[i];
  sums[threadIdx.x] = own;
  // Right only for blocks that are a power of two, as cutune will find.
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) partial[blockIdx.x] = static_cast<float>(sums[0]);
}
