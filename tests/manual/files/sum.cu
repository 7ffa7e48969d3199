__global__ void sum(float* partial, const float* in, int n) {
  extern __shared__ float values[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x > 0) return;
  float total = 0;
  for (int k = 0; k < blockDim.x; ++k) total += values[k];
  partial[blockIdx.x] = total;
}
