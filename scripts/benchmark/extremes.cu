// Kernels unlike the bundled ones, for the `extremes` and `memory` parts of run.py.
#define INDEX (blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x)

__global__ void tiny(float* x, int n) {
  if (INDEX < n) x[INDEX] += 1;
}

#ifndef VARIANT
#define VARIANT 0
#endif

/// Each variant has other machine code, and the same output.
__global__ void varied(float* x, int n) {
  if (INDEX < n && x[INDEX] != 1000.0F + VARIANT) x[INDEX] += 1;
}

__global__ void slow(float* x, int n, int steps) {
  if (INDEX >= n) return;
  float value = x[INDEX];
  for (int step = 0; step < steps; ++step) value = value * 0.999F + 0.001F * INDEX;
  x[INDEX] = value;
}

__global__ void large(float* out, const float* in, long long n) {
  if (INDEX < n) out[INDEX] = 2 * in[INDEX];
}

__global__ void wide(float* out, const float* a1, const float* a2, const float* a3, const float* a4,
                     const float* a5, const float* a6, const float* a7, const float* b1,
                     const float* b2, const float* b3, const float* b4, const float* b5,
                     const float* b6, const float* b7, const float* c1, const float* c2,
                     const float* c3, const float* c4, const float* c5, const float* c6,
                     const float* c7, const float* d1, const float* d2, const float* d3,
                     const float* d4, const float* d5, const float* d6, const float* d7, int n) {
  const long long i = INDEX;
  if (i >= n) return;
  out[i] = a1[i] + a2[i] + a3[i] + a4[i] + a5[i] + a6[i] + a7[i] + b1[i] + b2[i] + b3[i] + b4[i] +
           b5[i] + b6[i] + b7[i] + c1[i] + c2[i] + c3[i] + c4[i] + c5[i] + c6[i] + c7[i] + d1[i] +
           d2[i] + d3[i] + d4[i] + d5[i] + d6[i] + d7[i];
}
