// The sum of n floats: a grid-stride loop, shuffles within each warp, one atomic for each block.
__device__ float warp_sum(float value) {
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_down_sync(0xffffffffU, value, lanes);
  return value;
}

// The block is a multiple of 32 threads.
extern "C" __global__ void reduce(long long n, const float* __restrict__ in, float* sum) {
  __shared__ float warp_sums[32];
  const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
  float own = 0;
#pragma unroll 4
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < n;
       i += threads) {
    own += in[i];
  }
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x < 32) {
    own = warp_sum(threadIdx.x < blockDim.x / 32 ? warp_sums[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(sum, own);
  }
}

// Each thread sums its share in double precision, with no help from the others.
extern "C" __global__ void reduce_plain(long long n, const float* in, float* sum) {
  const long long threads = static_cast<long long>(gridDim.x) * blockDim.x;
  double own = 0;
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < n;
       i += threads) {
    own += in[i];
  }
  atomicAdd(sum, static_cast<float>(own));
}
