#include <random>

#include "binary/ptx/analysis/shape_independence.h"
#include "binary/toolkit.h"

namespace cutune::test {
namespace {

constexpr const char* parameters = "int* out, const int* in, int n";

ptx::LaunchDimensions cover(std::int64_t thread_count, std::int64_t block) {
  return {{block, 1, 1}, {(thread_count + block - 1) / block, 1, 1}};
}

std::optional<std::string> find_dependence(const ptx::KernelGraph& graph, int n,
                                           const ptx::LaunchDimensions& first,
                                           const ptx::LaunchDimensions& second,
                                           bool is_n_known = true) {
  const ptx::KernelArgument pointer{std::string(8, '\0'), std::string(8, '\1')};
  const ptx::KernelArgument count{{reinterpret_cast<const char*>(&n), sizeof n},
                                  is_n_known ? "" : "\1\1\1\1"};
  return ptx::find_shape_dependence(graph, {pointer, pointer, count}, first, second);
}

TEST(ShapeProof, HoldsForKernelsThatUseOnlyTheGlobalIndex) {
  const std::vector<std::string> bodies{
      "if (x < n) out[x] = in[x] + 1;",
      "const size_t i = (size_t)blockDim.x * blockIdx.x + threadIdx.x; if (i < n) out[i] = i;",
      "if (x / 3 < n / 3) out[x] = in[x / 3];",
      "if (4 * x >= 4 * n) return; for (int j = 0; j < in[x]; ++j) atomicAdd(out + j, x);",
      "if (x < n) out[x] += in[x / 32];",
      "if (x < n) out[x] = add_one(in[x]);",
      "if (x < n && y < 1) out[y * n + x] = sinf(in[x]);"};
  const auto graphs = compile_kernels(
      parameters, bodies, "__device__ __noinline__ int add_one(int x) { return x + 1; }");
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    EXPECT_EQ(find_dependence(*graphs[i], 9999, cover(9999, 256), cover(9999, 96)), std::nullopt)
        << bodies[i];
  }
}

TEST(ShapeProof, FailsForEachWayToSeeTheBlock) {
  const std::vector<std::string> bodies{
      "if (x < n) out[x] = threadIdx.x;", "if (x < n) out[x] = blockDim.x;",
      "if (x < n) out[x] = gridDim.x;", "if (x < n) out[blockIdx.x] = 1;",
      "if (x < n && threadIdx.x != 0) out[x] = 1;",
      "const int i = blockIdx.x * 256 + threadIdx.x; if (i < n) out[i] = 1;",
      "if (x < n) out[x] = get_block();", "if (x < n) out[x] = __shfl_down_sync(~0u, in[x], 1);",
      "if (x < n) out[x] = __activemask();", "if (x < n) out[x] = atomicAdd(out + n, 1);",
      "if (x < n) while (*(volatile int*)in == 0) {}",
      "if (x < n) { out[x] = 1; __syncthreads(); out[x] = out[x ^ 64]; }",
      "if (x < n) out[x] -= out[x / 32 * 32];",
      "if (x < n) { atomicAdd(out, 1); out[x + 1] = *out; }",
      "__shared__ volatile int s; if (x < n) { s = x; out[x] = s; }",
      R"(int lane; asm("mov.u32 %0, %%laneid;" : "=r"(lane)); if (x < n) out[x] = lane;)",
      R"(int v; asm("add.u32 %0, %1, 1;" : "=r"(v) : "r"(threadIdx.x)); if (x < n) out[x] = v;)",
      // A term that cancels within one iteration does not cancel between two.
      R"(if (x >= n) return; int previous = 0;
         for (int j = 0; j < in[0]; ++j) { const int v = j * blockIdx.x; out[x] += v - previous; previous = v; })"};
  const auto graphs = compile_kernels(
      parameters, bodies, "__device__ __noinline__ int get_block() { return blockIdx.x; }");
  for (std::size_t i = 0; i < bodies.size(); ++i)
    EXPECT_TRUE(find_dependence(*graphs[i], 4096, cover(4096, 256), cover(4096, 128))) << bodies[i];
}

TEST(ShapeProof, NeedsEqualThreadCountsOrAGuardThatStopsTheExcess) {
  const auto graphs = compile_kernels(
      parameters, {"out[x] = in[x];", "if (x < n) out[x] = in[x];", "if (x <= n) out[x] = 1;",
                   "for (int i = x; i < n; i += gridDim.x * blockDim.x) out[i] = in[i];",
                   "const int v = *(const volatile int*)&in[x]; if (x < n) out[x] = v;"});
  const auto is_proved = [&](std::size_t index, int n, std::int64_t block, bool is_n_known = true) {
    return !find_dependence(*graphs[index], n, cover(4096, 256), cover(4096, block), is_n_known);
  };
  EXPECT_TRUE(is_proved(0, 4096, 128));
  EXPECT_FALSE(is_proved(0, 4096, 96));
  EXPECT_TRUE(is_proved(1, 4096, 96));
  EXPECT_FALSE(is_proved(1, 4097, 96));
  EXPECT_FALSE(is_proved(1, 4096, 96, false));
  EXPECT_TRUE(is_proved(1, 4096, 128, false));
  EXPECT_FALSE(is_proved(2, 4096, 96));
  EXPECT_TRUE(is_proved(3, 1 << 20, 128));
  EXPECT_FALSE(is_proved(3, 1 << 20, 96));
  EXPECT_FALSE(is_proved(4, 4096, 96));
}

TEST(ShapeProof, FailsWhereAnIndexOverflows) {
  const auto graphs = compile_kernels(
      parameters,
      {"out[(size_t)(blockIdx.x * blockDim.x) + threadIdx.x] = 1;", "if (x < n) out[x] = 1;"});
  constexpr std::int64_t large = 3LL << 32;
  EXPECT_FALSE(find_dependence(*graphs[0], 0, cover(768, 256), cover(768, 96)));
  EXPECT_TRUE(find_dependence(*graphs[0], 0, cover(large, 256), cover(large, 96)));
  // An index of 2^31 or more is negative, and passes the guard.
  EXPECT_TRUE(find_dependence(*graphs[1], INT32_MAX, cover(INT32_MAX, 256), cover(INT32_MAX, 96)));
}

TEST(ShapeProof, MatchesThreadsOnEachAxis) {
  const auto graphs = compile_kernels(
      parameters, {"if (x < n && y < n) out[y * n + x] = 1;", "if (x < n) out[y * n + x] = 1;",
                   "if (x < n && blockIdx.y < n) out[blockIdx.y * n + x] = 1;"});
  const ptx::LaunchDimensions square{{16, 16, 1}, {7, 7, 1}};
  const ptx::LaunchDimensions wide{{32, 8, 1}, {4, 13, 1}};
  EXPECT_FALSE(find_dependence(*graphs[0], 100, square, wide));
  EXPECT_TRUE(find_dependence(*graphs[1], 100, square, wide));
  EXPECT_TRUE(find_dependence(*graphs[2], 100, square, wide));
  EXPECT_FALSE(
      find_dependence(*graphs[2], 100, {{64, 1, 1}, {2, 100, 1}}, {{32, 1, 1}, {4, 100, 1}}));
}

TEST(Interval, HoldsEveryResultOfWrappingArithmetic) {
  std::mt19937_64 random(1);
  const auto draw = [&] { return static_cast<std::int64_t>(random()) >> (20 + random() % 44); };
  for (int i = 0; i < 20'000; ++i) {
    const std::int64_t left = draw();
    const std::int64_t right = draw();
    const auto widen = [&](std::int64_t value) {
      return ptx::Interval{value - std::abs(draw() >> 12), value + std::abs(draw() >> 12)};
    };
    const ptx::Interval result = widen(left) * widen(right) + widen(left);
    const auto bits = static_cast<std::uint32_t>(static_cast<std::uint64_t>(left) * right + left);
    const ptx::Interval as_unsigned = result.convert_to({32, false});
    const ptx::Interval as_signed = result.convert_to({32, true});
    const auto value = static_cast<std::int32_t>(bits);
    ASSERT_TRUE(as_unsigned.min <= bits && bits <= as_unsigned.max) << left << " " << right;
    ASSERT_TRUE(as_signed.min <= value && value <= as_signed.max) << left << " " << right;
  }
}

}  // namespace
}  // namespace cutune::test
