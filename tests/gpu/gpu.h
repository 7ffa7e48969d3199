#pragma once

#include <cstdlib>

#include "support/project.h"

namespace cutune::test {

inline bool is_emulated() { return std::getenv("CUTUNE_TEST_EMULATOR") != nullptr; }

/// Runs cutune on the real GPU, and skips where there is none; or else on tests/emulator.
class Gpu : public Project {
 protected:
  Gpu() : Project(is_emulated() ? "emulator/cutune" : "../cutune") {
    if (is_emulated())
      environment["CUDA_HOME"] = os::get_executable_directory() / "emulator/toolkit";
  }

  void SetUp() override {
    if (devices().exit_code == 3) GTEST_SKIP() << devices().err;
  }

  Json device() const { return devices().json()["devices"][0]; }

  /// `source` may use `INDEX`, the thread's index, and `spin(ns)`.
  Outcome tune(const std::string& source, const std::string& job, const Words& flags = {}) const {
    return run_job("tune", R"(
#define INDEX (blockIdx.x * (long long)blockDim.x + threadIdx.x)
__device__ inline void spin(long long ns) {
  long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < ns);
}
)" + source,
                   job, flags);
  }

 private:
  const Outcome& devices() const {
    static const Outcome outcome = cutune({"devices", "--json"});
    return outcome;
  }
};

}  // namespace cutune::test
