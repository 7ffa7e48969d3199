// Jobs whose ranking is fixed by a delay, so that a test does not depend on which launch is faster.
#pragma once

#include <ostream>
#include <string>

#include "gpu/gpu.h"

namespace cutune::test {

/// The kernel is `k(OUTPUT* out, INPUT* in, int n, int delay)`, and `n` is the length of `in`. Its
/// body can use `t`, the thread's index in its block, `i`, its index in the grid, and `row`, the
/// block's part of `in` in a job with one block for each row.
struct KernelCase {
  const char* name;
  const char* output_type;
  const char* input_type;
  const char* body;
  const char* job;  ///< Without "arguments".
  const char* output = R"({"count": "n"})";
  const char* declarations = "";
};

inline std::ostream& operator<<(std::ostream& stream, const KernelCase& kernel) {
  return stream << kernel.name;
}

#define CUTUNE_ELEMENT_JOB R"("variables": {"n": "2**20"}, "threads": ["n"])"
#define CUTUNE_ROW_JOB(column_count)                     \
  R"("variables": {"rows": 512, "cols": )" #column_count \
  R"(, "n": "rows * cols"}, "grid": ["rows"])"
#define CUTUNE_WARP_BASELINE R"(, "baseline": {"block_x": 32})"
#define CUTUNE_TWO_MODES R"(, "parameters": {"block_x": [256], "MODE": [0, 1]})"

class BiasedJob : public Gpu {
 protected:
  /// `delay_us` is an expression of the parameters.
  Outcome tune_with_delay(const KernelCase& kernel, const std::string& delay_us) const {
    const std::string source =
        fmt::format(R"(
#include <assert.h>
{}
__global__ void k({}* out, {}* in, int n, int delay) {{
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, cols = n / gridDim.x;
  auto* const row = in + blockIdx.x * cols;
  if (i == 0) spin(delay);
  __syncthreads();
  {}
}})",
                    kernel.declarations, kernel.output_type, kernel.input_type, kernel.body);
    return tune(source,
                fmt::format(R"j({}, "arguments": [{}, {{"count": "n"}}, {{"value": "n"}},
                                                         {{"value": "1000 * ({})"}}])j",
                            kernel.job, kernel.output, delay_us),
                is_emulated() ? reduce_job(kernel.job) : Words{});
  }

 private:
  /// The emulator is slow, so it gets less data and fewer blocks.
  static Words reduce_job(std::string_view job) {
    Words flags{"--where", "block_x in (32, 64, 96, 128, 256, 320, 1024)"};
    if (job.contains(R"("rows": )")) flags.insert(flags.end(), {"--set", "rows=4"});
    if (job.contains("2**")) flags.insert(flags.end(), {"--set", "n=4096"});
    return flags;
  }
};

}  // namespace cutune::test
