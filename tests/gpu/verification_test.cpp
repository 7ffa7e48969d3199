#include "gpu/gpu.h"

namespace cutune::test {
namespace {

class Verification : public Gpu {
 protected:
  /// Tunes `out[i] = f(in[i])` over MODE = 0 to `modes` - 1, at one block size.
  Json tune_modes(int modes, const std::string& body, const std::string& type = "float") const {
    return tune(fmt::format(
                    "#include <cuda_fp16.h>\n__global__ void k({0}* out, const {0}* in, int n) {{\n"
                    "  const long long i = INDEX;\n{1}\n}}",
                    type, body),
                fmt::format(R"j("variables": {{"n": 100000}}, "threads": ["n"],
                               "parameters": {{"block_x": [256], "MODE": "range({})"}})j",
                            modes))
        .result();
  }

  /// A sum by one atomic for each block. DROP = 1 loses the share of block 5.
  Json tune_sum(const std::string& term, const std::string& fill) const {
    return tune(R"(__global__ void k(float* sum, const float* in, int n) {
                     __shared__ float share;
                     if (threadIdx.x == 0) share = 0;
                     __syncthreads();
                     if (INDEX < n) { const float x = in[INDEX]; atomicAdd(&share, )" +
                    term + R"(); }
                     __syncthreads();
                     if (threadIdx.x == 0 && !(DROP && blockIdx.x == 5)) atomicAdd(sum, share);
                   })",
                R"("variables": {"n": "2**22"}, "threads": ["n"],
                   "parameters": {"block_x": [32, 96, 256, 1024], "DROP": [0, 1]},
                   "arguments": [{"count": 1, "fill": 0}, {"count": "n", "fill": )" +
                    fill + R"(}, {}])")
        .result();
  }
};

TEST_F(Verification, AVariantThatWritesHalfItsOutputIsWrongRightAfterAGoodOne) {
  const Json result =
      tune_modes(3, "if (i < (MODE == 1 ? n / 2 : n)) out[i] = MODE ? in[i] + in[i] : 2 * in[i];");
  EXPECT_EQ(statuses_by(result, "MODE"), "ok wrong_output ok");
  EXPECT_TRUE(contains(trial_with(result, R"("MODE": 1)")["reason"].get<std::string>(),
                       "out[50000]: expected"));
  EXPECT_EQ(result["verification"], "baseline");
}

TEST_F(Verification, OneNanOneInfinityOrOneWrongNegativeValueIsWrong) {
  const Json result = tune_modes(5, R"(
      const float odd[] = {0, __int_as_float(0x7fc00000), __int_as_float(0xff800000), -1e-2f, 1e-7f};
      if (i < n) out[i] = -2 - in[i] * in[i] + (i == 777 ? odd[MODE] : 0);)");
  EXPECT_EQ(statuses_by(result, "MODE"), "ok wrong_output wrong_output wrong_output ok");
}

TEST_F(Verification, NanWhereTheReferenceHasNanIsRight) {
  const Json result = tune_modes(
      3, "if (i < n) out[i] = MODE == 2 && in[i] < 0 ? 0 : sqrtf(in[i]) * (1 + MODE * 2e-7f);");
  EXPECT_EQ(statuses_by(result, "MODE"), "ok ok wrong_output");
}

TEST_F(Verification, ZerosAreWrongWhereTheTrueOutputsAreTinyAndMostOfTheBufferIsUntouched) {
  const Json result = tune_modes(2, "if (i < n / 10) out[i] = MODE ? 0 : 1e-6f * in[i];");
  EXPECT_EQ(statuses_by(result, "MODE"), "ok wrong_output");
}

TEST_F(Verification, TheToleranceFollowsTheType) {
  const std::string scaled =
      "if (i < n) out[i] = (double)in[i] * (1 + (MODE == 1 ? 1e-6 : MODE * 5e-4));";
  EXPECT_EQ(statuses_by(tune_modes(3, scaled, "double"), "MODE"), "ok wrong_output wrong_output");
  EXPECT_EQ(statuses_by(tune_modes(3, scaled, "float"), "MODE"), "ok ok wrong_output");
  EXPECT_EQ(statuses_by(tune_modes(3, scaled, "__half"), "MODE"), "ok ok ok");
  EXPECT_EQ(statuses_by(tune_modes(2, "if (i < n) out[i] = (1LL << 60) + in[i] + (i == 9 && MODE);",
                                   "long long"),
                        "MODE"),
            "ok wrong_output");
}

TEST_F(Verification, UpdatesInPlaceAndAtomicCountsAreRightAtAnyNumberOfLaunches) {
  const Json result = tune(
                          "__global__ void k(int* x, int* total, int n) { if (INDEX < n) "
                          "atomicAdd(total, x[INDEX] += 1); }",
                          R"("variables": {"n": 50000}, "threads": ["n"],
                              "arguments": [{}, {"count": 1, "fill": 0}, {}])")
                          .result();
  EXPECT_EQ(count_status(result, "ok"), 32);
}

TEST_F(Verification, ALongFloatSumIsRightInAnyOrderAndWrongWithoutOneBlock) {
  for (const auto& [term, fill] : {std::pair{"x", R"("random")"},
                                   {"x", "1"},
                                   {"x", "0.1"},
                                   {"x", R"j("random(0, 1)")j"},
                                   {"x * x", R"("random")"}}) {
    EXPECT_EQ(statuses_by(tune_sum(term, fill), "DROP"),
              "ok ok ok ok wrong_output wrong_output wrong_output wrong_output")
        << term << " of " << fill;
  }
}

TEST_F(Verification, ALongSumThatIsNeverExactIsStillRightInAnyOrder) {
  EXPECT_TRUE(statuses_by(tune_sum("expf(x)", R"("random")"), "DROP").starts_with("ok ok ok ok"));
}

constexpr const char* tree_reduction = R"(
    __global__ void k(float* partial, const float* in, int n) {
      extern __shared__ float s[];
      s[threadIdx.x] = INDEX < n ? in[INDEX] : 0;
      for (int half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
      }
      if (threadIdx.x == 0) OUTPUT;
    })";

TEST_F(Verification, PartialSumsOfVaryingLengthAreComparedByTheirTotal) {
  const Json result =
      tune(tree_reduction,
           R"j("variables": {"n": "2**20"}, "threads": ["n"], "shared_bytes": "4 * block_x",
      "defines": {"OUTPUT": "partial[blockIdx.x]=s[0]"}, "parameters": {"block_x": [32, 96, 128, 256, 1024]},
      "arguments": [{"count": "grid_x", "compare": "total"}, {}, {}])j")
          .result();
  EXPECT_EQ(statuses_by(result, "block_x"), "ok wrong_output ok ok ok");
}

TEST_F(Verification, ATreeReductionIsWrongAtBlockSizesThatAreNoPowerOfTwo) {
  const Json result =
      tune(std::string("#define OUTPUT atomicAdd(partial, s[0])\n") + tree_reduction,
           R"("variables": {"n": "2**20"}, "threads": ["n"], "shared_bytes": "4 * block_x",
                              "arguments": [{"count": 1, "fill": 0}, {}, {}])")
          .result();
  EXPECT_EQ(count_status(result, "ok"), 6);
  EXPECT_EQ(count_status(result, "wrong_output"), 26);
  const std::string reason = trial_with(result, R"("block_x": 96)")["reason"];
  EXPECT_TRUE(contains(reason, "partial[0]: expected"));
  EXPECT_TRUE(contains(reason, ", got "));
}

TEST_F(Verification, AWriteJustOutsideABufferIsWrongAndHarmsNoLaterTrial) {
  const Json result = tune_modes(5, R"(
      if (i < n) out[i] = in[i] + MODE * 1e-9f;
      if (i == 0 && MODE == 1) out[n] = 0;
      if (i == 0 && MODE == 2) out[-1] = 0;
      if (i == 0 && MODE == 3) const_cast<float*>(in)[n - 1] += 1e-6f;)");
  EXPECT_EQ(statuses_by(result, "MODE"), "ok wrong_output wrong_output wrong_output ok");
  EXPECT_TRUE(contains(trial_with(result, R"("MODE": 1)")["reason"].get<std::string>(),
                       "4 bytes past the end of 'out'"));
}

TEST_F(Verification, AMissingBoundsCheckFailsWhereTheBlockDoesNotDivideEvenIfItOnlyReads) {
  const std::string job =
      R"("variables": {"n": 65536}, "threads": ["n"], "parameters": {"block_x": [96, 128, 256]})";
  const Json writes =
      tune("__global__ void k(float* out, const float* in, int n) { out[INDEX] = in[INDEX]; }", job)
          .result();
  EXPECT_EQ(statuses_by(writes, "block_x"), "wrong_output ok ok");
  EXPECT_EQ(writes["size_rules"]["multiples"]["n"], 256);
  const Json reads = tune(R"(__global__ void k(float* out, const volatile float* in, int n) {
                               const float x = in[INDEX];
                               if (INDEX < n) out[INDEX] = x;
                             })",
                          job)
                         .result();
  EXPECT_EQ(statuses_by(reads, "block_x"), "crashed ok ok");
}

TEST_F(Verification, ALaunchThatIsRightOnlyAtThisSizeIsNotRecommended) {
  const Json result = tune(R"(__global__ void k(float* out, const float* in, int n) {
                                if (CHECKED) { if (INDEX >= n) return; spin(20000); }
                                out[INDEX] = in[INDEX];
                              })",
                           R"("variables": {"n": 65536}, "threads": ["n"],
                              "parameters": {"block_x": [128, 256], "CHECKED": [1, 0]})")
                          .result();
  EXPECT_EQ(count_status(result, "ok"), 4);
  EXPECT_EQ(result["best"]["parameters"]["CHECKED"], 1);
  EXPECT_TRUE(trial_with(result, R"("block_x": 256, "CHECKED": 0)").contains("size_limit"));
  EXPECT_TRUE(has_warning(result, "size_limited"));
}

TEST_F(Verification, AnUpdateInPlaceIsCheckedAtTheRaggedSizeWhateverItsLastElementHolds) {
  const Json results = tune(R"(__global__ void k(float* x, int n) {
                                 if (INDEX < n) x[INDEX] = fmaxf(x[INDEX], 0);
                               })",
                            R"("variables": {"n": 1}, "threads": ["n"], "block": [256])",
                            {"--set", "n=1e6,2e3,3e3,4e3,5e3,6e3,7e3,8e3,9e3,1e4,2e4,3e4"})
                           .json()["results"];
  ASSERT_EQ(results.size(), 12);
  for (const Json& result : results)
    EXPECT_TRUE(result.contains("also_verified_at")) << result["variables"];
}

TEST_F(Verification, AFailingBaselineOrAKernelThatChangesNothingVerifiesNothing) {
  const std::string job =
      R"("variables": {"n": 1000}, "threads": ["n"], "parameters": {"block_x": [128, 256]})";
  const Outcome overrun = tune("__global__ void k(float* out) { out[INDEX] = 1; }", job);
  EXPECT_EQ(overrun.exit_code, 4);
  EXPECT_TRUE(contains(overrun.err, "the baseline fails its check, so nothing can be verified"));
  for (const char* body : {"", "if (INDEX < n) out[INDEX] = sqrtf(out[INDEX] - 2);"}) {
    const Json result =
        tune(fmt::format("__global__ void k(float* out, int n) {{ {} }}", body), job).result();
    EXPECT_EQ(result["verification"], "none");
    EXPECT_TRUE(has_warning(result, "not_verified"));
  }
}

TEST_F(Verification, AWrongBaselineLosesToWhatMatchesTheReference) {
  const Json result =
      tune(R"(__global__ void k(int* out, int n) { if (INDEX < n) out[INDEX] = blockDim.x != 256; }
                              __global__ void plain(int* out, int n) { if (INDEX < n) out[INDEX] = 1; })",
           R"("entry": "k", "reference": {"entry": "plain"}, "variables": {"n": 1000},
                              "threads": ["n"], "parameters": {"block_x": [128, 256]})")
          .result();
  EXPECT_EQ(statuses_by(result, "block_x"), "ok wrong_output");
  EXPECT_EQ(result["verification"], "reference");
  EXPECT_FALSE(result.contains("speedup"));
}

TEST_F(Verification, AJobSetsItsOwnToleranceAndItsScratchSpace) {
  const Json result =
      tune(
          R"(__global__ void k(float* out, int* scratch, int n) {
                                if (INDEX < n) { out[INDEX] = 1 + MODE * 0.06f; scratch[INDEX] = MODE; }
                              })",
          R"("variables": {"n": 1000}, "threads": ["n"], "parameters": {"block_x": [256], "MODE": [0, 1, 2]},
                              "arguments": [{"tolerance": {"absolute": 0.1}}, {"compare": "none"}, {}])")
          .result();
  EXPECT_EQ(statuses_by(result, "MODE"), "ok ok wrong_output");
}

}  // namespace
}  // namespace cutune::test
