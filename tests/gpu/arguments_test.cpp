// Each kernel here traps unless its arguments are as the job gave them.
#include <cuda.h>

#include <numeric>

#include "gpu/gpu.h"

namespace cutune::test {
namespace {

class Arguments : public Gpu {
 protected:
  void expect_intact(const std::string& source, const std::string& job) const {
    const Outcome outcome = tune("#define REQUIRE(c) if (!(c)) __trap()\n" + source,
                                 R"("parameters": {"block_x": [64, 256]}, )" + job);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_EQ(statuses_by(outcome.result(), "block_x"), "ok ok");
    EXPECT_NE(outcome.result()["verification"], "none");
  }
};

TEST_F(Arguments, ScalarsVectorsAndAPaddedStructArriveIntact) {
  expect_intact(
      R"(
      #include <cuda_bf16.h>
      #include <cuda_fp16.h>
      struct Inner { short s; float v[2]; };
      struct Padded { char c; double d; Inner inner; bool flag; int* out; };
      __global__ void k(signed char a, unsigned short b, long long c, double d, __half h, __nv_bfloat16 g,
                        float4 v, uint3 u, Padded p, const float* none) {
        REQUIRE(a == -5 && b == 65535 && c == -(1LL << 62) - 1 && d == 0.1 && float(h) == 1.5f && float(g) == -2.5f);
        REQUIRE(v.x == 1 && v.w == 4.5f && u.z == 9 && none == nullptr);
        REQUIRE(p.c == 7 && p.d == 1e100 && p.inner.s == -3 && p.inner.v[1] == 0.25f && p.flag);
        *p.out = -1;
      })",
      R"("grid": [1], "arguments": [{"value": -5}, {"value": 65535}, {"value": "-2**62 - 1"}, {"value": 0.1},
          {"value": 1.5}, {"value": -2.5}, {"value": [1, 2, 3, 4.5]}, {"value": "[7, 8, 9]"},
          {"fields": [{"name": "out", "count": 1}, {"name": "c", "value": 7}, {"name": "d", "value": 1e100},
                      {"name": "inner", "value": {"s": -3, "v": [0.5, 0.25]}}, {"name": "flag", "value": true}]},
          {"value": 0}])");
}

TEST_F(Arguments, EachKindOfFillHoldsWhatItPromises) {
  std::vector<double> ramp(1000);
  std::iota(ramp.begin(), ramp.end(), 0.5);
  write("ramp.npy", npy_file("<f8", ramp.size(), to_bytes(ramp)));
  write("ramp.bin", to_bytes(ramp));
  expect_intact(
      R"(
      #include <cuda_fp16.h>
      __global__ void k(int* seen, const int* order, const float* plain, const short* ranged, const __half* halves,
                        const float2* counted, const char* sevens, const double* npy, const double* raw, const int* small) {
        const int i = INDEX;
        if (i >= 1000) return;
        REQUIRE(plain[i] >= -1 && plain[i] < 1 && ranged[i] >= -3 && ranged[i] < 2 && small[i] >= 0 && small[i] < 16);
        REQUIRE(float(halves[i]) >= 10 && float(halves[i]) < 11 && sevens[i] == 7);
        REQUIRE(counted[i].y == (2 * i + 1) % 7 / 2.0f && npy[i] == i + 0.5 && raw[i] == i + 0.5);
        REQUIRE(i > 0 || (plain[0] != plain[1] && (order[0] != 0 || order[1] != 1)));
        atomicAdd(&seen[order[i]], 1);
      })",
      R"j("threads": [1000], "arguments": [{"fill": 0, "expected": 1}, {"fill": "permutation"}, {},
          {"fill": "random(-3, 2)"}, {"fill": "random(10, 11)"}, {"fill": "i % 7 / 2"}, {"fill": 7},
          {"fill": "ramp.npy"}, {"fill": "@ramp.bin"}, {}])j");
}

TEST_F(Arguments, AFileOfExpectedValuesJudgesTheBaselineToo) {
  write("right.npy", npy_file("<i4", 3, to_bytes(std::vector{1, 1, 1})));
  const Json result = tune("__global__ void k(int* out) { if (INDEX < 3) out[INDEX] = V; }",
                           R"("threads": [3], "parameters": {"block_x": [32], "V": [0, 1]},
                              "arguments": [{"expected": "right.npy"}])")
                          .result();
  EXPECT_EQ(statuses_by(result, "V"), "wrong_output ok");
  EXPECT_EQ(result["verification"], "reference");
}

TEST_F(Arguments, ABufferOfMixedStructsIsComparedFieldByField) {
  const Json result =
      tune(
          R"(struct Particle { char kind; double mass; float3 at; };
                              __global__ void k(Particle* p, int n) {
                                if (INDEX < n) p[INDEX].at.y = p[INDEX].mass * (1 + (V == 1) * 1e-6) + (V == 2 && INDEX == 41);
                              })",
          R"("variables": {"n": 1000}, "threads": ["n"], "parameters": {"block_x": [64], "V": [0, 1, 2]})")
          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok ok wrong_output");
  EXPECT_TRUE(contains(trial_with(result, R"("V": 2)")["reason"].get<std::string>(), "p[41].at.y"));
}

TEST_F(Arguments, SymbolsAreSetInEveryVariantAndAfterAWorkerRestart) {
  const Json result = tune(R"(__constant__ float weights[8];
                              namespace state { __device__ int offset; __device__ int answer[2]; }
                              __global__ void k() {
                                if (V == 1 || weights[threadIdx.x] != threadIdx.x * 0.5f || state::offset != 42) __trap();
                                state::answer[0] = V == 3;
                                state::answer[1] = -1;
                                spin(V * 1000);
                              })",
                           R"("grid": [1], "block": [8], "parameters": {"V": [0, 1, 2, 3]},
                              "symbols": [{"name": "weights", "fill": "i / 2"}, {"name": "state::offset", "value": 42},
                                          {"name": "state::answer"}])")
                          .result();
  EXPECT_EQ(statuses_by(result, "V"), "ok crashed ok wrong_output");
}

TEST_F(Arguments, ATotalInADeviceVariableIsCheckedOnceItsStartIsGiven) {
  const std::string source = R"(__device__ float total;
      __global__ void k(float* out) { out[INDEX] = 1; if (threadIdx.x < 64) atomicAdd(&total, 1); })";
  const std::string job =
      R"("threads": [128], "parameters": {"block_x": [32, 64, 128]}, "baseline": {"block_x": 64})";
  EXPECT_EQ(tune(source, job).exit_code, 2);
  EXPECT_EQ(statuses_by(tune(source, job, {"--fill", "total=0"}).result(), "block_x"),
            "ok ok wrong_output");
  EXPECT_EQ(statuses_by(tune(source, job, {"--compare", "total=none"}).result(), "block_x"),
            "ok ok ok");
}

TEST_F(Arguments, EachJobOfASweepSeesOnlyItsOwnSymbols) {
  write("k.cu", R"(__constant__ int gain = 1;
                   __global__ void k(int* out, int wanted) { if (gain != wanted) __trap(); *out = -1; })");
  const std::string start = R"({"source": "k.cu", "grid": [1], "block": [1], )";
  write("plain.json", start + R"("arguments": [{"count": 1}, {"value": 1}]})");
  write("set.json", start + R"("arguments": [{"count": 1}, {"value": 7}],
                               "symbols": [{"name": "gain", "value": 7}]})");
  write(
      "s.json",
      R"({"sweep": [{"kernel": "plain.json"}, {"kernel": "set.json"}, {"kernel": "plain.json"}]})");
  const Outcome outcome = cutune({"s.json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST_F(Arguments, TexturesOfOneTwoAndThreeDimensionsHoldTheirFills) {
  expect_intact(
      R"(
      __global__ void k(float* out, cudaTextureObject_t line, cudaTextureObject_t image, cudaTextureObject_t cube) {
        REQUIRE(tex1Dfetch<int>(line, 99) == 99 && tex2D<float>(image, 3.5f, 2.5f) == 2 * 16 + 3);
        REQUIRE(tex2D<float>(image, 4.0f, 0.5f) == 3.5f && tex2D<float>(image, -9.f, 0.5f) == 0);
        REQUIRE(tex3D<uchar2>(cube, 1, 1, 1).y == 2 * 21 + 1);
        *out = 5;
      })",
      R"("grid": [1], "arguments": [{"count": 1}, {"type": "int", "count": 100, "fill": "i", "texture": {}},
          {"type": "float", "fill": "i", "texture": {"size": [16, 8], "filter": "linear", "address": "border"}},
          {"type": "uchar2", "fill": "i", "texture": {"size": [4, 4, 4]}}])");
}

TEST_F(Arguments, DynamicSharedMemoryIsUsableUpToTheDevicesLimitAndNoFurther) {
  const Json result =
      tune(
          R"(__global__ void k(int* out, int bytes) {
                                __shared__ volatile int fixed[4];
                                extern __shared__ volatile char rest[];
                                fixed[bytes % 4] = rest[bytes - 1] = 3;
                                *out = 100 + fixed[bytes % 4] + rest[bytes - 1];
                              })",
          R"("grid": [1], "block": [1], "shared_bytes": "BYTES", "arguments": [{"count": 1}, {"value": "BYTES"}],
                              "parameters": {"BYTES": [49152, "max_shared_bytes_per_block - 16", "max_shared_bytes_per_block - 15"]})")
          .result();
  EXPECT_EQ(statuses_by(result, "BYTES"), "ok ok illegal");
}

TEST_F(Arguments, AKernelsOwnRulesForClustersHold) {
  if (device()["limits"]["max_cluster_blocks"] == 1) GTEST_SKIP() << "this GPU has no clusters";
  const auto statuses = [&](const std::string& attribute) {
    return statuses_by(
        tune("__global__ void " + attribute + " k(int* out) { out[INDEX] = 1; }",
             R"("threads": [640], "parameters": {"block_x": [64], "cluster_x": [1, 2, 5]},
                "arguments": [{"count": 640, "expected": 1}])")
            .result(),
        "cluster_x");
  };
  EXPECT_EQ(statuses("__launch_bounds__(64, 1, 2)"), "ok ok illegal");
  EXPECT_EQ(statuses("__cluster_dims__()"), "ok ok ok");
#if CUDA_VERSION >= 13000
  EXPECT_EQ(statuses("__block_size__((64, 1, 1), (2, 1, 1))"), "ok ok illegal");
#endif
}

TEST_F(Arguments, ClustersCarveOutsAndRegisterCapsTakeEffect) {
  if (device()["limits"]["max_cluster_blocks"] == 1) GTEST_SKIP() << "this GPU has no clusters";
  const Json result =
      tune(
          R"(__global__ void k(float* out, int n, int wanted) {
                                __shared__ float s[4096];
                                int size;
                                asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
                                if (size != wanted) __trap();
                                if (INDEX >= n) return;
                                float v[48];
                                for (int j = 0; j < 48; ++j) v[j] = out[INDEX] + j;
                                for (int r = 0; r < n % 5 + 1; ++r) for (int j = 0; j < 48; ++j) v[j] = v[j] * 0.5f + v[(j + 1) % 48] * 0.25f;
                                s[threadIdx.x] = v[0] + v[17] + v[47];
                                __syncwarp(__activemask());
                                out[INDEX] = ((volatile float*)s)[threadIdx.x];
                              })",
          R"("variables": {"n": 10002}, "threads": ["n"], "arguments": [{}, {}, {"value": "cluster_x"}],
                              "parameters": {"block_x": [128], "cluster_x": [1, 4, "max_cluster_blocks"], "carveout": [100, 10],
                                             "max_registers": [0, 32]})")
          .result();
  EXPECT_EQ(count_status(result, "ok"), result["trials"].size());
  const Json plain = trial_with(result, R"("cluster_x": 1, "carveout": 100, "max_registers": 0)");
  const Json capped = trial_with(result, R"("cluster_x": 4, "carveout": 10, "max_registers": 32)");
  EXPECT_GT(plain["registers"], 32);
  EXPECT_LE(capped["registers"], 32);
  EXPECT_GT(capped["spill_bytes"]["stores"], 0);
  EXPECT_LT(capped["blocks_per_sm"], plain["blocks_per_sm"]);
  EXPECT_EQ(capped["grid"][0], 80);
}

TEST_F(Arguments, AT1FileRunsInEitherDialect) {
  write("k.cu", R"(__constant__ float scale[1];
                   extern "C" __global__ void k(float* out, const float* in, const float* scale_too, int n) {
                   #ifdef kernel_tuner
                     if (scale[0] != scale_too[0] || gridDim.x != grid_size_x) __trap();
                   #endif
                   #pragma unroll loop_unroll_factor_j
                     for (int j = 0; j < 2; ++j) {
                       const int i = (blockIdx.x * 2 + j) * block_size_x + threadIdx.x;
                       if (i < n) out[i] = in[i] + 1;
                     }
                   })");
  const std::string space = R"({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "block_size_x", "Values": "[64, 128]"}, {"Name": "loop_unroll_factor_j", "Values": [0, 2]}]},
      "KernelSpecification": {"KernelName": "k", "KernelFile": "k.cu", "LocalSize": {"X": "block_size_x"}, )";
  write(
      "tuner.json",
      space +
          R"("ProblemSize": [5000], "GridDivX": ["block_size_x", "2"], "GlobalSize": {"X": "1"}, "Arguments": [
      {"Name": "out", "Type": "float", "Size": "ProblemSize[0]", "FillType": "Constant", "FillValue": 0, "Output": 1},
      {"Name": "in", "Type": "float", "Size": 5000, "FillType": "Random"},
      {"Name": "scale", "Type": "float", "Size": 1, "FillType": "Random", "MemType": "Constant"},
      {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 5000}]}})");
  write(
      "ktt.json",
      space +
          R"("GlobalSizeType": "OpenCL", "GlobalSize": {"X": "2500"}, "CompilerOptions": [""], "Arguments": [
      {"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 5000, "FillType": "Constant", "FillValue": 0},
      {"Type": "float", "MemoryType": "Vector", "Size": 5000, "FillType": "Generator", "DataSource": "i % 9"},
      {"Type": "float", "MemoryType": "Vector", "Size": 1, "FillType": "Constant", "FillValue": 1},
      {"Type": "int32", "MemoryType": "Scalar", "FillValue": 5000}],
      "ReferenceArguments": [{"TargetName": "out", "FillType": "Generator", "DataSource": "i % 9 + 1"}]}})");
  for (const auto& [file, verification] :
       {std::pair{"tuner.json", "baseline"}, {"ktt.json", "reference"}}) {
    const Json result = cutune({file, "--json"}).result();
    EXPECT_EQ(count_status(result, "ok"), 4) << file;
    EXPECT_EQ(result["verification"], verification);
  }
}

}  // namespace
}  // namespace cutune::test
