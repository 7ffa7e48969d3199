__global__ void scale(float* out, const float* in, float gain, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = gain * in[i];
}
