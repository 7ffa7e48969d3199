// y = a * x + y, with one thread for each element.
extern "C" __global__ void saxpy(long long n, float a, const float* __restrict__ x,
                                 float* __restrict__ y) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

// Right for any launch.
extern "C" __global__ void saxpy_plain(long long n, float a, const float* x, float* y) {
  const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < n;
       i += threads) {
    y[i] = a * x[i] + y[i];
  }
}
