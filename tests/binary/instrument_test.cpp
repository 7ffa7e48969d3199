#include "binary/ptx/passes/instrument.h"

#include "binary/ptx/printer.h"
#include "binary/toolkit.h"
#include "device/api/access_checker_ptx.h"

namespace cutune::test {
namespace {

ptx::InstrumentedModule instrument(const ptx::KernelGraph& graph) {
  return instrument_kernel(graph, ptx::parse_module(device::get_access_checker_ptx()));
}

TEST(Instrumentation, AssemblesForEachKindOfAccessAndSynchronization) {
  const std::vector<std::string> bodies{
      "tile[threadIdx.x] = x; __syncthreads(); out[x] = tile[threadIdx.x ^ 1] + weights[x];",
      "extern __shared__ char bytes[]; bytes[x] = 1; __syncwarp(); atomicAdd(out, bytes[n]);",
      "int local[9]; for (int j = 0; j < n; ++j) local[j] = j; out[x] = swap_lanes(&local[x]);",
      "assert(out[x] > 0); printf(\"%d\", x); free(malloc(n));",
      "__pipeline_memcpy_async(tile, out, 16, 8); __pipeline_commit(); __pipeline_wait_prior(0);",
      R"(asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.global.u32 [%0], 1; @!p bar.sync 1, 64; }"
                      :: "l"(out), "r"(n));)",
      R"(asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                      : "=r"(out[x]) : "r"((unsigned)__cvta_generic_to_shared(tile + 4 * x)));)",
      R"(using namespace nvcuda::wmma; fragment<accumulator, 16, 16, 16, float> c;
         load_matrix_sync(c, (float*)tile, 16, mem_col_major);
         store_matrix_sync((float*)out, c, n, mem_row_major);)"};
  const auto graphs = compile_kernels("int* out, int n", bodies, R"(
    #include <assert.h>
    #include <cuda_pipeline.h>
    #include <mma.h>
    #include <stdio.h>
    __shared__ __align__(32) int tile[256];
    __constant__ int weights[8];
    __device__ __noinline__ int swap_lanes(int* value) { return __shfl_xor_sync(~0u, *value, 1); })");
  std::vector<ptx::InstrumentedModule> modules;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    ASSERT_EQ(graphs[i]->find_unknown_instruction(), "") << bodies[i];
    modules.push_back(instrument(*graphs[i]));
    EXPECT_NO_THROW(assemble(print_module(modules[i].module))) << bodies[i];
  }
  EXPECT_EQ(modules[0].site_variables,
            (std::vector<std::string>{"", "tile", "tile", "weights", ""}));
  EXPECT_EQ(modules[0].min_shared_access_bytes, 4);
  EXPECT_EQ(modules[1].min_shared_access_bytes, 1);
  EXPECT_FALSE(modules[0].has_data_dependent_addresses || modules[0].uses_heap);
  EXPECT_TRUE(modules[3].has_data_dependent_addresses && modules[3].uses_heap);
}

TEST(Instrumentation, DeclinesWhatItCannotFollow) {
  const auto graphs = compile_kernels(
      "int* out", {"*out = function(x);", "*(int*)__cluster_map_shared_rank(&value, 1) = x;"},
      "__shared__ int value; __device__ int (*function)(int);");
  EXPECT_TRUE(contains(graphs[0]->find_unknown_instruction(), "call"));
  EXPECT_TRUE(contains(graphs[1]->find_unknown_instruction(), "mapa"));
}

}  // namespace
}  // namespace cutune::test
