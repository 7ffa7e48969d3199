// Kernels that are right with some launches only. Each unsafe launch is made the fastest.
#include "gpu/biased_job.h"
#include "space/expr/expression.h"

namespace cutune::test {
namespace {

struct UnsafeCase {
  KernelCase kernel;
  const char* is_safe;  ///< An expression of the parameters.
  const char* cause;    ///< Part of the reason for at least one rejection.
};

std::ostream& operator<<(std::ostream& stream, const UnsafeCase& unsafe) {
  return stream << unsafe.kernel;
}

constexpr const char* row_output = R"({"count": "rows", "fill": 0})";
constexpr const char* single_output = R"({"count": 1, "fill": 0})";

const std::vector<UnsafeCase> race_cases{
    {{"BroadcastWithAWarpBarrier", "float", "float", R"(
      __shared__ float first;
      if (t == 0) first = row[0];
      __syncwarp();
      if (t >= 32) __nanosleep(20000);
      for (int c = t; c < cols; c += blockDim.x) out[blockIdx.x * cols + c] = row[c] - *(volatile float*)&first;)",
      CUTUNE_ROW_JOB(2048) CUTUNE_WARP_BASELINE},
     "block_x == 32",
     "race on shared memory"},
    {{"AtomicsBeforeTheBinsAreZeroed", "int", "int", R"(
      __shared__ int bins[16];
      if (t < 16) bins[t] = 0;
      __syncwarp();
      if (t >= 32) __nanosleep(20000);
      for (int c = t; c < cols; c += blockDim.x) atomicAdd(&bins[row[c] & 15], 1);
      __syncthreads();
      if (t < 16) atomicAdd(&out[t], bins[t]);)",
      CUTUNE_ROW_JOB(2048) CUTUNE_WARP_BASELINE, R"({"count": 16, "fill": 0})"},
     "block_x == 32",
     "race on shared memory"},
    {{"EachWarpOverwritesOneSlot", "int", "int", R"(
      __shared__ int result;
      int best = INT_MIN;
      for (int c = t; c < cols; c += blockDim.x) best = max(best, row[c]);
      for (int lanes = 16; lanes > 0; lanes /= 2) best = max(best, __shfl_xor_sync(~0u, best, lanes));
      if (t % 32 == 0) result = best;
      __syncthreads();
      if (t == 0) out[blockIdx.x] = result;)",
      CUTUNE_ROW_JOB(16384) CUTUNE_WARP_BASELINE, row_output, "#include <limits.h>"},
     "block_x == 32",
     "both write"},
    {{"InPlaceUpdateOfAValueThatOtherWarpsRead", "float", "float", R"(
      const float first = *(volatile float*)row;
      __syncwarp();
      if (t == 0) __nanosleep(20000);
      for (int c = t; c < cols; c += blockDim.x) row[c] -= first;)",
      CUTUNE_ROW_JOB(2048) CUTUNE_WARP_BASELINE},
     "block_x == 32",
     "race on global memory"},
    {{"InPlaceSwapAcrossBlocks", "float", "float", R"(
      const float other = (i ^ 128) < n && i < n ? *(volatile float*)&in[i ^ 128] : 0;
      __syncthreads();
      spin(50000);
      if (i < n) in[i] = other;)",
      R"("variables": {"n": 4096}, "threads": ["n"])"},
     "block_x % 256 == 0",
     "different blocks"},
    {{"VariantWithoutTheSecondBarrier", "float", "float", R"(
      __shared__ float tile[256];
      float sum = 0;
      for (int start = 0; start < cols; start += 256) {
        tile[t] = start + t < cols ? row[start + t] : 0;
        __syncthreads();
        sum += *(volatile float*)&tile[255 - t];
        if (MODE == 0) __syncthreads(); else spin(5000);
      }
      out[i] = sum;)",
      CUTUNE_ROW_JOB(512) CUTUNE_TWO_MODES, R"({"count": "rows * 256"})"},
     "MODE == 0",
     "race on shared memory"},
    {{"VariantWithoutTheWarpBarrier", "float", "float", R"(
      __shared__ volatile float tile[256];
      tile[t] = i < n ? in[i] : 0;
      if (MODE == 0) __syncwarp();
      const float other = tile[t ^ 1];
      if (i < n) out[i] = other;)",
      CUTUNE_ELEMENT_JOB CUTUNE_TWO_MODES},
     "MODE == 0",
     "race on shared memory"},
};

const std::vector<UnsafeCase> bounds_cases{
    {{"TableThatEarlierBlocksLeftBehind", "int", "int", R"(
      __shared__ int squares[64];
      if (t < 64) squares[t] = t * t;
      __syncthreads();
      if (i < n) out[i] = squares[in[i] & 63];)",
      CUTUNE_ELEMENT_JOB},
     "block_x >= 64",
     "uninitialized shared memory"},
    {{"TableWithIndicesThatMustStaySmall", "int", "int", R"(
      __shared__ int table[256];
      if (t < 256) table[t] = 7 * t;
      __syncthreads();
      if (i < n) out[i] = table[in[i]];)",
      CUTUNE_ELEMENT_JOB},
     "block_x >= 256",
     "uninitialized shared memory"},
    {{"AbsentWarpsWeightedByZero", "int", "int", R"(
      __shared__ int sums[32];
      int sum = 0;
      for (int c = t; c < cols; c += blockDim.x) sum += row[c];
      for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0u, sum, lanes);
      if (t % 32 == 0) sums[t / 32] = sum;
      __syncthreads();
      if (t != 0) return;
      sum = 0;
      for (int w = 0; w < max(8, blockDim.x / 32); ++w) sum += ((volatile int*)sums)[w] * (32 * w < blockDim.x);
      out[blockIdx.x] = sum;)",
      CUTUNE_ROW_JOB(2048), row_output},
     "block_x >= 256",
     "uninitialized shared memory"},
    {{"QueueThatOnlyDenseDataFills", "int", "float", R"(
      __shared__ int queue[256], length;
      if (t == 0) length = 0;
      __syncthreads();
      if (i < n && in[i] > 0.9f) queue[atomicAdd(&length, 1)] = i;
      __syncthreads();
      if (t < length) out[queue[t]] = 1;)",
      CUTUNE_ELEMENT_JOB, R"({"count": "n", "fill": 0})"},
     "block_x <= 256",
     "out-of-bounds access"},
    {{"LocalArrayThatOnlyDenseDataFills", "float", "float", R"(
      int kept[8], count = 0;
      for (int c = t; c < cols; c += blockDim.x) if (row[c] > 0.999f) kept[count++] = c;
      for (int j = 0; j < count; ++j) out[blockIdx.x * cols + kept[j]] = 1;)",
      CUTUNE_ROW_JOB(2048)},
     "block_x >= 256",
     "its local arrays"},
    {{"DynamicArraySizedForTheBaseline", "float", "float", R"(
      extern __shared__ float tile[];
      const float value = i < n ? in[i] : 0;
      if (value > 2) tile[t] = value;
      __syncthreads();
      if (i < n) out[i] = value > 2 ? ((volatile float*)tile)[t] : value;)",
      CUTUNE_ELEMENT_JOB R"(, "shared_bytes": 1024)"},
     "block_x <= 256",
     "out-of-bounds access"},
};

const std::vector<UnsafeCase> skipped_work_cases{
    {{"SearchWithAHardCodedBlock", "int", "float", R"(
      const int index = blockIdx.x * 256 + t;
      if (t < 256 && index < n && in[index] > 0.99f) atomicOr(out, 1);)",
      CUTUNE_ELEMENT_JOB, single_output},
     "block_x == 256",
     "skips addresses"},
    {{"WritesThatChangeNothing", "float", "float", R"(
      const int index = blockIdx.x * 256 + t;
      if (t < 256 && index < n) out[index] = fmaxf(in[index] - 5, 0);)",
      CUTUNE_ELEMENT_JOB, R"({"count": "n", "fill": 0})"},
     "block_x == 256",
     "skips addresses"},
    {{"MinimumTreeForPowersOfTwo", "int", "int", R"(
      __shared__ int partial[1024];
      partial[t] = i < n ? in[i] : INT_MAX;
      for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) partial[t] = min(partial[t], partial[t + half]);
      }
      if (t == 0) atomicMin(out, partial[0]);)",
      CUTUNE_ELEMENT_JOB, R"({"count": 1, "fill": 99})", "#include <limits.h>"},
     "block_x & (block_x - 1) == 0",
     "on inputs"},
    {{"MaximumOfTheFirstEightWarps", "int", "int", R"(
      __shared__ int maxima[32];
      int best = i < n ? in[i] : INT_MIN;
      for (int lanes = 16; lanes > 0; lanes /= 2) best = max(best, __shfl_xor_sync(~0u, best, lanes));
      if (t % 32 == 0) maxima[t / 32] = best;
      __syncthreads();
      if (t < min(8, blockDim.x / 32)) atomicMax(out, maxima[t]);)",
      CUTUNE_ELEMENT_JOB, single_output, "#include <limits.h>"},
     "block_x <= 256",
     "single outliers"},
    {{"VariantThatDropsTheTailOfAMaximum", "int", "int", R"(
      if (i < (MODE == 0 ? n : n / 4 * 4)) atomicMax(out, in[i]);)",
      R"("variables": {"n": "2**14"}, "threads": ["n"])" CUTUNE_TWO_MODES, single_output},
     "MODE == 0",
     "skips addresses"},
    {{"StaticThatCountsFullBlocks", "float", "float", R"(
      static int element_count;
      if (i < n) out[i] = in[i];
      if (t == 0) atomicAdd(&element_count, min(256, n - 256 * (int)blockIdx.x));)",
      CUTUNE_ELEMENT_JOB},
     "block_x == 256",
     "element_count[0]"},
};

const std::vector<UnsafeCase> data_range_cases{
    {{"ByteCounterOfABlock", "int", "int", R"(
      const unsigned char count = __syncthreads_count(i < n && in[i] > 14);
      if (t == 0) atomicAdd(out, count);)",
      CUTUNE_ELEMENT_JOB R"(, "baseline": {"block_x": 128})", single_output},
     "block_x < 256",
     "on inputs"},
    {{"ShortSumOfAThread", "int", "unsigned char", R"(
      short sum = 0;
      for (int c = t; c < cols; c += blockDim.x) sum += row[c];
      atomicAdd(&out[blockIdx.x], sum);)",
      CUTUNE_ROW_JOB(16384), row_output},
     "block_x >= 128",
     "on inputs"},
    {{"IdleThreadsAddZeroToAMaximum", "float", "float", R"(
      __shared__ float maxima[1024];
      float best = t < cols ? row[t] : 0;
      for (int c = t; c < cols; c += blockDim.x) best = fmaxf(best, row[c]);
      maxima[t] = best;
      __syncthreads();
      if (t != 0) return;
      for (int j = 0; j < blockDim.x; ++j) best = fmaxf(best, maxima[j]);
      out[blockIdx.x] = best;)",
      CUTUNE_ROW_JOB(256) R"(, "baseline": {"block_x": 128})", row_output},
     "block_x < 256",
     "low end of their range"},
    {{"ArgmaxThatBreaksTiesByThread", "int", "float", R"(
      __shared__ int indices[1024];
      int best = min(t, cols - 1);
      for (int c = t; c < cols; c += blockDim.x) if (row[c] > row[best]) best = c;
      indices[t] = best;
      __syncthreads();
      if (t != 0) return;
      for (int j = 1; j < blockDim.x; ++j) if (row[indices[j]] > row[best]) best = indices[j];
      out[blockIdx.x] = best;)",
      R"("variables": {"rows": 512, "cols": 256, "n": "rows * cols"}, "grid": ["rows"],
         "parameters": {"block_x": [32, 64, 128, 256]})",
      row_output},
     "block_x == 256",
     "on inputs"},
    {{"AllTrueTestAgainstAConstant", "float", "float", R"(
      const float value = i < n ? in[i] : 1;
      const bool are_all_positive = __syncthreads_count(value > 0) == 256;
      if (i < n) out[i] = are_all_positive ? 1 : value;)",
      CUTUNE_ELEMENT_JOB R"(, "parameters": {"block_x": [64, 128, 256, 320]})"},
     "block_x == 256",
     "large and positive"},
    {{"VariantWithANarrowAccumulator", "long long", "int", R"(
      long long wide = 0;
      int narrow = 0;
      for (int c = t; c < cols; c += blockDim.x) wide += row[c], narrow += row[c];
      out[i] = MODE == 0 ? wide : narrow;)",
      CUTUNE_ROW_JOB(2048) CUTUNE_TWO_MODES, R"({"count": "rows * 256"})"},
     "MODE == 0",
     "many magnitudes"},
    {{"VariantWithAFastCosine", "float", "float",
      "if (i < n) out[i] = MODE == 0 ? cosf(in[i]) : __cosf(in[i]);",
      CUTUNE_ELEMENT_JOB CUTUNE_TWO_MODES},
     "MODE == 0",
     "on inputs"},
};

/// Joins each thread's `value` with `join` in a tree that drops some unless the block is a power of
/// two.
#define CUTUNE_TREE(type, value, join)                     \
  "__shared__ " type " partial[1024]; partial[t] = " value \
  ";"                                                      \
  "for (int half = blockDim.x / 2; half > 0; half /= 2) {" \
  "  __syncthreads(); if (t < half) partial[t] " join "= partial[t + half]; }"

constexpr const char* is_power_of_two = "block_x & (block_x - 1) == 0";

const std::vector<UnsafeCase> saturated_output_cases{
    {{"CountOfNans", "int", "float",
      CUTUNE_TREE("int", "i < n && in[i] != in[i]", "+") "if (t == 0) atomicAdd(out, partial[0]);",
      CUTUNE_ELEMENT_JOB, single_output},
     is_power_of_two,
     "the constants"},
    {{"CountOfALabelThatIsAnArgument", "int", "int",
      CUTUNE_TREE("int", "i < n && in[i] == n", "+") "if (t == 0) atomicAdd(out, partial[0]);",
      CUTUNE_ELEMENT_JOB, single_output},
     is_power_of_two,
     "the constants"},
    {{"CountOfAValueThatNoInputHolds", "int", "int",
      CUTUNE_TREE("int", "i < n && in[i] * in[i] == 1234321",
                  "+") "if (t == 0) atomicAdd(out, partial[0]);",
      CUTUNE_ELEMENT_JOB R"(, "parameters": {"block_x": [96, 256, 320]})", single_output},
     "block_x == 256",
     "the same output on every test input"},
    {{"ConjunctionOfAllBits", "unsigned", "unsigned",
      CUTUNE_TREE("unsigned", "i < n ? in[i] : ~0u", "&") "if (t == 0) atomicAnd(out, partial[0]);",
      CUTUNE_ELEMENT_JOB R"(, "parameters": {"block_x": [96, 128, 256, 320]})",
      R"({"count": 1, "fill": 4294967295})"},
     is_power_of_two,
     "single outliers"},
    {{"AnyDifferenceInTheFirstEightWarps", "int", "float", R"(
      __shared__ int differs[32];
      differs[t / 32] = __any_sync(~0u, i < n && fabsf(in[i] - in[0]) > 1e-3f);
      __syncthreads();
      if (t < min(8, blockDim.x / 32) && differs[t]) atomicOr(out, 1);)",
      CUTUNE_ELEMENT_JOB R"(, "parameters": {"block_x": [128, 256, 1024]})", single_output},
     "block_x <= 256",
     "single outliers"},
};

const std::vector<UnsafeCase> unexecuted_code_cases{
    {{"BranchOnARareValue", "float", "float", R"(
      if (i < n) out[i] = in[i];
      if (i < n && in[i] * in[i] == 12345.678f) atomicAdd(&out[blockIdx.x * 256], 1);)",
      CUTUNE_ELEMENT_JOB},
     "block_x == 256",
     "never ran"},
    {{"SelectionOnARareValue", "int", "int",
      "if (i < n) out[i] = in[i] * in[i] == 1234321 ? t : in[i];",
      R"("variables": {"n": "2**14"}, "threads": ["n"])"},
     "block_x == 256",
     "never ran"},
    {{"BranchOnAnArgumentThatIsOff", "float", "float", R"(
      __shared__ float tile[256];
      float value = i < n ? in[i] : 0;
      if (n == 12345) {
        tile[t] = value;
        __syncthreads();
        value = tile[255 - t];
      }
      if (i < n) out[i] = value;)",
      CUTUNE_ELEMENT_JOB},
     "block_x == 256",
     "never ran"},
};

class UnsafeLaunch : public BiasedJob, public testing::WithParamInterface<UnsafeCase> {};

TEST_P(UnsafeLaunch, IsNeitherTheBestNorATie) {
  const auto& [kernel, is_safe_text, cause] = GetParam();
  const Outcome outcome = tune_with_delay(kernel, fmt::format("300 if {} else 0", is_safe_text));
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  const Json result = outcome.result();
  const Expression expression(is_safe_text, "is_safe");
  const auto is_safe = [&](const Json& trial) {
    Scope scope;
    for (const auto& [name, value] : trial["parameters"].items())
      scope[name] = {value.get<std::int64_t>()};
    return expression.holds(scope);
  };
  EXPECT_TRUE(is_safe(result["best"])) << result["best"];
  for (const Json& tie : result["ties"]) EXPECT_TRUE(is_safe(tie)) << tie;

  std::string reasons;
  for (const Json& trial : result["trials"]) {
    const std::string reason =
        trial.value("reason", "") + trial.value("unverified", "") + trial.value("size_limit", "");
    EXPECT_EQ(reason.empty(), is_safe(trial)) << trial;
    reasons += reason + "\n";
  }
  EXPECT_TRUE(contains(reasons, cause)) << reasons;
}

INSTANTIATE_TEST_SUITE_P(Races, UnsafeLaunch, testing::ValuesIn(race_cases),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Bounds, UnsafeLaunch, testing::ValuesIn(bounds_cases),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(SkippedWork, UnsafeLaunch, testing::ValuesIn(skipped_work_cases),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(DataRange, UnsafeLaunch, testing::ValuesIn(data_range_cases),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(SaturatedOutput, UnsafeLaunch, testing::ValuesIn(saturated_output_cases),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(UnexecutedCode, UnsafeLaunch, testing::ValuesIn(unexecuted_code_cases),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cutune::test
