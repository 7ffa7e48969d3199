#include "doctor/check_of.h"
#include "gpu/gpu.h"

namespace cutune::test {
namespace {

using DoctorOnGpu = Gpu;

TEST_F(DoctorOnGpu, AnIdleCardIsReady) {
  const Outcome outcome = cutune({"doctor", "--json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out;
  EXPECT_TRUE(contains(find_check(outcome, "driver"), "for CUDA"));
  EXPECT_TRUE(contains(find_check(outcome, "GPU 0"), device()["name"].get<std::string>()));
  EXPECT_TRUE(contains(find_check(outcome, "capture"), "ok: "));
  EXPECT_FALSE(contains(outcome.out, "Another process"));
}

TEST_F(DoctorOnGpu, AHiddenCardExitsThree) {
  environment["CUDA_VISIBLE_DEVICES"] = "";
  const Outcome outcome = cutune({"doctor", "--json"});
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_TRUE(contains(find_check(outcome, "driver"), "failed: no usable GPU"));
}

TEST_F(DoctorOnGpu, ACardThatAnotherProcessUsesIsBusy) {
  write("busy.cu", R"(#include <cstdio>
      __global__ void spin() { for (long long start = clock64(); clock64() - start < 2e7;) {} }
      int main() {
        for (int i = 0; i < 1000; ++i) {
          spin<<<1, 32>>>();
          if (cudaDeviceSynchronize() != cudaSuccess) return 1;
          if (i == 0) puts("running"), fflush(stdout);
        }
      })");
  const Outcome outcome = shell(R"(nvcc -arch=native busy.cu -o busy || exit
      exec 3< <(exec ./busy); read -r _ <&3
      "$0" doctor --json; kill $!)");
  EXPECT_TRUE(contains(find_check(outcome, "GPU 0"), "Another process took"));
}

}  // namespace
}  // namespace cutune::test
