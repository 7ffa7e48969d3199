// Toolkits in other places, and what cutune assumes about architectures.
#include "support/project.h"

namespace cutune::test {
namespace {

using Toolkit = Project;

TEST_F(Toolkit, APluginFindsTheLibrariesOfCudaHomeInEitherLayout) {
  write("p.c", R"(#include <cutune/plugin.h>
      void library_call(void);
      #define F (void*)library_call
      static const CutunePlugin plugin = {CUTUNE_ABI_VERSION, "{}", F, F, F, F, F, F, F};
      const CutunePlugin* cutune_get_plugin(void) { return &plugin; })");
  write("library.c", "void library_call(void) {}");
  shell(R"sh(mkdir -p nvidia/lib64 conda/targets/x86_64-linux/lib
      cc -shared -fPIC library.c -o nvidia/lib64/libpart.so
      cp nvidia/lib64/libpart.so conda/targets/x86_64-linux/lib
      cc -shared -fPIC -I "$(dirname "$0")/include" p.c -Lnvidia/lib64 -lpart -o p.so)sh");
  EXPECT_TRUE(contains(cutune({"space", "p.so"}).err, "libpart.so"));
  for (const char* home : {"nvidia", "conda"}) {
    environment["CUDA_HOME"] = path(home);
    const Outcome outcome = cutune({"space", "p.so"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  }
}

class Architectures : public Project {
 protected:
  Outcome analyze(const std::string& body, const Words& flags) const {
    return run_job("analyze", "__global__ void k(int* x) {\n" + body + "\n}",
                   R"("threads": [32], "parameters": {"block_x": [32]}, "arguments": [{}])", flags);
  }
};

TEST_F(Architectures, ASuffixThatTheChipLacksIsBadUsage) {
  for (const char* name : {"sm_80a", "sm_89f", "sm_90f"})
    EXPECT_EQ(analyze("", {"--arch", name}).exit_code, 2) << name;
}

TEST_F(Architectures, ABuildsTargetFlagsSelectTheChipsOwnInstructions) {
  const std::string hopper_only = R"(asm volatile("wgmma.fence.sync.aligned;");)";
  for (const char* flag : {"-arch=sm_90a", "-arch=compute_90a",
                           "--generate-code=arch=compute_90a,code=[compute_90a]"}) {
    EXPECT_EQ(analyze(hopper_only, {std::string("--flag=") + flag}).exit_code, 0) << flag;
  }
  EXPECT_EQ(analyze(hopper_only, {"--flag=-arch=sm_100a"}).exit_code, 4);
}

TEST_F(Architectures, AFamilysFlagHoldsForItsLaterChips) {
  if (shell("nvcc --list-gpu-code | grep -q sm_103").exit_code != 0)
    GTEST_SKIP() << "families came with CUDA 12.9";
  const std::string family_only = "*x = __CUDA_ARCH_FAMILY_SPECIFIC__;";
  EXPECT_EQ(analyze(family_only, {"--arch", "sm_103", "--flag=-arch=sm_100f"}).exit_code, 0);
  EXPECT_EQ(analyze(family_only, {"--arch", "sm_100", "--flag=-arch=sm_103f"}).exit_code, 4);
  EXPECT_EQ(analyze(family_only, {"--arch", "sm_120", "--flag=-arch=sm_100f"}).exit_code, 4);
}

// ptxas warns of launch bounds that ask for more threads than an SM holds.
TEST_F(Architectures, TheThreadsOfEachSmAreThoseThatPtxasKnows) {
  write("bounds.cu", R"(template <int N> __global__ __launch_bounds__(512, N) void k() {}
      void* kernels[] = {(void*)k<2>, (void*)k<3>, (void*)k<4>, (void*)k<5>};)");
  write("job.json",
        R"j({"threads": [1], "parameters": {"block_x": [32], "T": "range(0, 4096, 512)"},
      "constraints": ["T > max_threads_per_sm"]})j");
  const Outcome outcome = shell(R"sh(nvcc -ptx -arch=compute_75 bounds.cu
      for arch in $(nvcc --list-gpu-code | grep -Ev 'sm_([56].|7[02])$'); do
        refused=$(ptxas -arch "$arch" bounds.ptx 2>&1 | grep -c 'threads per SM')
        "$0" space job.json --arch "$arch" | grep -q "^$((refused + 2)) valid" || echo "not $arch"
        echo "$arch" >&2
      done)sh");
  EXPECT_EQ(outcome.out, "");
  EXPECT_TRUE(contains(outcome.err, "sm_120"));
}

}  // namespace
}  // namespace cutune::test
