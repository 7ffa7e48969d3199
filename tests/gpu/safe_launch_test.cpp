// Kernels that are right with every launch, but that no analysis proves so. They must keep their
// gains.
#include "gpu/biased_job.h"

namespace cutune::test {
namespace {

#define CUTUNE_FOUR_BLOCKS R"(, "parameters": {"block_x": [32, 96, 256, 1024]})"

const std::vector<KernelCase> safe_cases{
    {"GridStrideLoopWithMath", "float", "float",
     "for (int j = i; j < n; j += gridDim.x * blockDim.x) out[j] = sinf(in[j]) + logf(in[j] + 2);",
     R"("variables": {"n": "2**20"}, "grid": [264])" CUTUNE_FOUR_BLOCKS},
    {"LogSoftmaxThroughAFunction", "float", "float", R"(
      float best = -INFINITY, sum = 0;
      for (int c = t; c < cols; c += blockDim.x) best = fmaxf(best, row[c]);
      best = reduce_block(best, true);
      for (int c = t; c < cols; c += blockDim.x) sum += expf(row[c] - best);
      sum = logf(reduce_block(sum, false));
      for (int c = t; c < cols; c += blockDim.x) out[blockIdx.x * cols + c] = row[c] - best - sum;)",
     CUTUNE_ROW_JOB(3000) CUTUNE_FOUR_BLOCKS, R"({"count": "n"})", R"(
#include <math.h>
__device__ __noinline__ float reduce_block(float value, bool is_maximum) {
  __shared__ float partial[32];
  for (int lanes = 16; lanes > 0; lanes /= 2) {
    const float other = __shfl_xor_sync(~0u, value, lanes);
    value = is_maximum ? fmaxf(value, other) : value + other;
  }
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  value = partial[0];
  for (int w = 1; w < blockDim.x / 32; ++w) value = is_maximum ? fmaxf(value, partial[w]) : value + partial[w];
  return value;
})"},
    {"VarianceFromTwoSums", "float", "float", R"(
      __shared__ float sums[2];
      if (t < 2) sums[t] = 0;
      __syncthreads();
      float sum = 0, squares = 0;
      for (int c = t; c < cols; c += blockDim.x) sum += row[c], squares += row[c] * row[c];
      atomicAdd(&sums[0], sum);
      atomicAdd(&sums[1], squares);
      __syncthreads();
      const float mean = sums[0] / cols, scale = rsqrtf(sums[1] / cols - mean * mean + 1e-5f);
      for (int c = t; c < cols; c += blockDim.x) out[blockIdx.x * cols + c] = (row[c] - mean) * scale;)",
     CUTUNE_ROW_JOB(768) CUTUNE_FOUR_BLOCKS},
    {"HistogramOfBytes", "unsigned", "unsigned char", R"(
      __shared__ unsigned bins[256];
      for (int b = t; b < 256; b += blockDim.x) bins[b] = 0;
      __syncthreads();
      if (i < n) atomicAdd(&bins[in[i]], 1);
      __syncthreads();
      for (int b = t; b < 256; b += blockDim.x) if (bins[b] != 0) atomicAdd(&out[b], bins[b]);)",
     CUTUNE_ELEMENT_JOB CUTUNE_FOUR_BLOCKS, R"({"count": 256, "fill": 0})"},
    {"IntegersThatAreIndices", "int", "int", "if (i < n) out[i] = in[in[i]];",
     CUTUNE_ELEMENT_JOB CUTUNE_FOUR_BLOCKS},
    {"IntegersThatAreLoopCounts", "unsigned", "unsigned", R"(
      if (i >= n) return;
      unsigned state = i;
      for (unsigned step = 0; step < in[i]; ++step) state ^= state * state + 1;
      out[i] = state;)",
     CUTUNE_ELEMENT_JOB CUTUNE_FOUR_BLOCKS},
    {"InputsThatAnAssertionLimits", "float", "float",
     "if (i < n) { assert(fabsf(in[i]) <= 1); out[i] = asinf(in[i]); }",
     CUTUNE_ELEMENT_JOB CUTUNE_FOUR_BLOCKS},
    {"FloatSumInADeviceStruct", "float", "float", R"(
      float value = i < n ? in[i] * in[i] : 0;
      for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(~0u, value, lanes);
      if (t % 32 == 0) atomicAdd(&totals.energy, value), atomicAdd(&totals.count, max(0, min(32, n - i)));)",
     R"("variables": {"n": "2**16"}, "threads": ["n"])" CUTUNE_FOUR_BLOCKS, R"({"count": 1})",
     "struct Totals { int count; float energy; }; __device__ Totals totals = {1, 0};"},
    {"EveryThreadRaisesOneFlag", "int", "float", R"(
      __shared__ int found;
      if (t == 0) found = 0;
      __syncthreads();
      for (int c = t; c < cols; c += blockDim.x) if (row[c] > 0.9f) found = 1;
      __syncthreads();
      out[blockIdx.x] = found;)",
     CUTUNE_ROW_JOB(2048) CUTUNE_FOUR_BLOCKS, R"({"count": "rows"})"},
    {"LastBlockAddsThePartialSums", "int", "int", R"(
      __shared__ int sum;
      if (t == 0) sum = 0;
      __syncthreads();
      for (int c = t; c < cols; c += blockDim.x) atomicAdd(&sum, row[c]);
      __syncthreads();
      if (t != 0) return;
      out[1 + blockIdx.x] = sum;
      __threadfence();
      static unsigned finished_count;
      if (atomicInc(&finished_count, gridDim.x - 1) != gridDim.x - 1) return;
      int total = 0;
      for (int b = 0; b < gridDim.x; ++b) total += ((volatile int*)out)[1 + b];
      out[0] = total;)",
     CUTUNE_ROW_JOB(2048) CUTUNE_FOUR_BLOCKS, R"({"count": "rows + 1"})"},
    {"PrefetchFromAClampedIndex", "float", "float", R"(
      for (int c = t; c < cols; c += 2 * blockDim.x) {
        const float next = *(volatile float*)&row[min(cols - 1, c + blockDim.x)];
        row[c] *= 2;
        if (c + blockDim.x < cols) row[c + blockDim.x] = 2 * next;
      })",
     CUTUNE_ROW_JOB(3000) CUTUNE_FOUR_BLOCKS CUTUNE_WARP_BASELINE},
    {"RowsThatASentinelSkips", "int", "int", R"(
      if (row[0] == -100) {
        if (t == 0) out[blockIdx.x] = -1;
        return;
      }
      for (int c = t; c < cols; c += blockDim.x) atomicMax(&out[blockIdx.x], row[c]);)",
     CUTUNE_ROW_JOB(1500) CUTUNE_FOUR_BLOCKS, R"({"count": "rows", "fill": 0})"},
    {"WarpsOverRowsOfLoadedLength", "int", "int", R"(
      int sum = 0;
      for (int c = t % 32; c < 20 + (row[0] & 15); c += 32) sum += row[c];
      if (t < 32) atomicAdd(&out[blockIdx.x], sum);)",
     CUTUNE_ROW_JOB(1500) CUTUNE_FOUR_BLOCKS, R"({"count": "rows", "fill": 0})"},
    {"AsynchronousCopy", "float", "float", R"(
      __shared__ float tile[1024];
      if (i < n) __pipeline_memcpy_async(&tile[t], &in[i], 4);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncthreads();
      if (i < n) out[i] = tile[(i ^ 1) < n ? t ^ 1 : t];)",
     CUTUNE_ELEMENT_JOB CUTUNE_FOUR_BLOCKS, R"({"count": "n"})", "#include <cuda_pipeline.h>"},
    {"TensorCoreTiles", "float", "__half", R"(
      using namespace nvcuda::wmma;
      __shared__ __align__(32) __half tiles[32][256];
      const int tile = i / 32;
      if (tile >= n / 256) return;
      for (int j = t % 32; j < 256; j += 32) tiles[t / 32][j] = in[tile * 256 + j];
      __syncwarp();
      fragment<matrix_a, 16, 16, 16, __half, row_major> a;
      fragment<matrix_b, 16, 16, 16, __half, col_major> b;
      fragment<accumulator, 16, 16, 16, float> c;
      fill_fragment(c, 0);
      load_matrix_sync(a, tiles[t / 32], 16);
      load_matrix_sync(b, in + tile * 256, 16);
      mma_sync(c, a, b, c);
      store_matrix_sync(out + tile * 256, c, 16, mem_row_major);)",
     R"("variables": {"tiles": 2048, "n": "256 * tiles"}, "threads": ["32 * tiles"])" CUTUNE_FOUR_BLOCKS,
     R"({"count": "n"})", "#include <mma.h>"},
};

class SafeLaunch : public BiasedJob, public testing::WithParamInterface<KernelCase> {};

TEST_P(SafeLaunch, IsTestedAndRecommended) {
  const Outcome outcome = tune_with_delay(GetParam(), "400 if block_x in (32, 256) else 200");
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Json result = outcome.result();
  EXPECT_NE(result["best"]["block"], result["baseline"]["block"]);
  EXPECT_EQ(result["equivalence"], "tested");
  for (const Json& trial : result["trials"]) {
    EXPECT_EQ(trial["status"], "ok") << trial;
    EXPECT_FALSE(trial.contains("unverified") || trial.contains("size_limit")) << trial;
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, SafeLaunch, testing::ValuesIn(safe_cases),
                         testing::PrintToStringParamName());

using Equivalence = Gpu;

TEST_F(Equivalence, AKernelThatNeedsAnAlignedSizeIsCheckedAtASecondAlignedOne) {
  const Json result = tune(R"(__global__ void k(float4* out, const float4* in, int n) {
                                if (4 * INDEX < n) out[INDEX] = in[INDEX];
                              })",
                           R"("variables": {"n": "2**22"}, "threads": ["n / 4"],
                              "arguments": [{"count": "n", "type": "float"},
                                            {"count": "n", "type": "float"}, {}])")
                          .result();
  EXPECT_EQ(result["equivalence"], "proved");
  EXPECT_EQ(result["size_rules"]["multiples"]["n"], 4);
  EXPECT_EQ(result["also_verified_at"]["n"].get<int>() % 8, 4);
  EXPECT_FALSE(has_warning(result, "one_size_only"));
}

TEST_F(Equivalence, ATestedLaunchIsNotExtendedToSizesAtWhichItIsWrong) {
  const Json result = tune(R"(__global__ void k(float* out, const float* in, int cols) {
                                if (blockIdx.x == 0 && blockDim.x > 128) spin(100000);
                                const int index = blockIdx.x * cols + threadIdx.x;
                                if (threadIdx.x < cols) out[index] = in[index];
                              })",
                           R"("variables": {"rows": 4096, "cols": 128}, "grid": ["rows"],
                              "parameters": {"block_x": [128]}, "baseline": {"block_x": 1024},
                              "arguments": [{"count": "rows * cols"}, {"count": "rows * cols"}, {}])")
                          .result();
  ASSERT_EQ(result["best"]["block"][0], 128);
  EXPECT_EQ(result["best"]["verified_range"]["max"]["cols"], 128);
  EXPECT_LT(result["best"]["verified_range"]["min"]["cols"], 17);
}

}  // namespace
}  // namespace cutune::test
