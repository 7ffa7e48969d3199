#include "binary/elf/cubin.h"
#include "binary/ptx/passes/extract_symbols.h"
#include "binary/ptx/passes/unique_names.h"
#include "binary/ptx/printer.h"
#include "binary/toolkit.h"

namespace cutune::test {
namespace {

using Kind = ptx::Operand::Kind;

ptx::Instruction parse_instruction(const std::string& text) {
  return std::get<ptx::Instruction>(ptx::parse_statements(text).at(0));
}

/// Debugging sections hold the PTX text and its line numbers.
std::map<std::string, std::string> get_machine_code(const std::string& text) {
  const std::string bytes = assemble(text);
  const binary::Cubin cubin(bytes);
  std::map<std::string, std::string> sections;
  for (const Elf64_Shdr& section : cubin.sections()) {
    const std::string name(cubin.name(section));
    if (name.starts_with(".text") || name.starts_with(".nv."))
      sections[name] = cubin.contents(section);
  }
  return sections;
}

void expect_round_trip(const std::string& text) {
  const ptx::Module module = ptx::parse_module(text);
  const std::string printed = ptx::print_module(module);
  EXPECT_TRUE(ptx::parse_module(printed) == module);
  const auto expected = get_machine_code(text);
  EXPECT_GT(expected.size(), 2U);
  auto actual = get_machine_code(printed);
  EXPECT_EQ(actual.size(), expected.size());
  for (const auto& [name, bytes] : expected) EXPECT_TRUE(actual[name] == bytes) << name;
}

TEST(PtxParser, SplitsAnInstructionIntoGuardModifiersAndOperands) {
  const ptx::Instruction load =
      parse_instruction("@!%p1 ld.global.L1::evict_last.v2.f32 {%f1, _}, [%rd1 + -0x10]; // ;");
  EXPECT_EQ(load.guard, (ptx::Operand{.text = "%p1", .is_negated = true}));
  EXPECT_EQ(load.opcode, "ld");
  EXPECT_EQ(load.modifiers, (std::vector<std::string>{"global", "L1::evict_last", "v2", "f32"}));
  EXPECT_EQ(load.operands.at(0).kind, Kind::vector);
  EXPECT_EQ(load.operands.at(1).items.at(0), (ptx::Operand{.text = "%rd1", .offset = -16}));

  const ptx::Instruction shuffle =
      parse_instruction("shfl.sync.up.b32 %r1|%p, -1, 1e-3, 2 * (3 + 4);");
  EXPECT_EQ(shuffle.operands.at(0).kind, Kind::pair);
  EXPECT_EQ(shuffle.operands.at(1), (ptx::Operand{Kind::number, "-1"}));
  EXPECT_EQ(shuffle.operands.at(2), (ptx::Operand{Kind::number, "1e-3"}));
  EXPECT_EQ(shuffle.operands.at(3), (ptx::Operand{Kind::expression, "2 * (3 + 4)"}));
}

TEST(PtxParser, NamesTheLineOfASyntaxError) {
  for (const auto& [text, expected] :
       {std::pair{".version 8.0\n.entry k() {\n mov.u32 %r1, [1;\n}",
                  "line 4 of the PTX: expected"},
        {"\n/* open", "line 2 of the PTX: a comment has no end"},
        {".global .b8 ;", "line 1 of the PTX: expected a name, but found ';'"}}) {
    try {
      ptx::parse_module(text);
      ADD_FAILURE() << text;
    } catch (const ptx::SyntaxError& error) {
      EXPECT_TRUE(contains(error.what(), expected));
    }
  }
}

TEST(PtxParser, TakesDeepNestingWithoutRecursion) {
  const std::string nested = std::string(100'000, '{') + std::string(100'000, '}');
  EXPECT_EQ(ptx::parse_statements(nested).size(), nested.size());
  EXPECT_EQ(parse_instruction("mov.b32 " + nested + ";").operands.size(), 1U);
}

TEST(PtxPasses, RenameOnlyWhatANestedScopeDeclares) {
  ptx::Module module = ptx::parse_module(R"(.entry k() {
    .reg .b32 t<4>;
    { .reg .b32 t<2>; @p bra done; add.u32 t1, t3, t1.b0; done: }
    { done: mov.u32 t1, 0; }
  })");
  ptx::make_names_unique(std::get<ptx::Function>(module.items.front()));
  const std::string text = ptx::print_module(module);
  EXPECT_TRUE(contains(text, "bra $scope0_done;"));
  EXPECT_TRUE(contains(text, "add.u32 $scope0_t1, t3, $scope0_t1.b0;"));
  EXPECT_TRUE(contains(text, "$scope1_done:\n\tmov.u32 t1, 0;"));
}

TEST(PtxPasses, KeepWhatAKernelReachesThroughCallsAndInitializers) {
  ptx::Module module = ptx::parse_module(R"(
    .global .u32 target; .global .u32 unused; .global .u64 pointer = generic(target);
    .func f() { ld.global.u64 %rd1, [pointer]; }
    .entry k() { call f; } .entry other() { st.global.u32 [unused], 1; })");
  EXPECT_EQ(ptx::find_reachable_symbols(module, {"k"}),
            (ptx::SymbolSet{"f", "k", "pointer", "target"}));
  ptx::remove_unreachable_symbols(module, {"k"});
  EXPECT_EQ(module.items.size(), 4U);
}

TEST(PtxRoundTrip, KeepsTheMachineCodeOfTheBundledKernels) {
  std::string source;
  for (const char* name : {"block_scan", "matmul", "matrix_add", "reduce", "saxpy",
                           "sliding_window", "stencil3d", "transpose"})
    source += fmt::format("#include \"{0}/kernels/{1}/{1}.cu\"\n", CUTUNE_SOURCE_DIR, name);
  expect_round_trip(compile_to_ptx(source + R"(
    void* instances[] = {(void*)matmul<16, 16, 4, 4, 16>,
                         (void*)block_scan<256, 4, cub::BLOCK_SCAN_RAKING, true>,
                         (void*)sliding_window<in_texture, in_constant, in_global>};)"));
}

TEST(PtxRoundTrip, KeepsTheMachineCodeOfCubAlgorithms) {
  expect_round_trip(compile_to_ptx(R"(
    #include <cub/device/device_radix_sort.cuh>
    #include <cub/device/device_reduce.cuh>
    #include <cub/device/device_scan.cuh>
    void run(void* storage, size_t& bytes, int* keys, float* values, int n) {
      cub::DeviceRadixSort::SortKeys(storage, bytes, keys, keys, n);
      cub::DeviceReduce::Sum(storage, bytes, values, values, n);
      cub::DeviceScan::InclusiveSum(storage, bytes, keys, keys, n);
    })"));
}

TEST(PtxRoundTrip, KeepsInlineAssemblyIndirectCallsAndDebuggingTables) {
  const std::string source = R"(
    #include <cstdio>
    __managed__ int counter = 3;
    __device__ __noinline__ int twice(int x) { return 2 * x; }
    __device__ int (*function)(int) = twice;
    __global__ void __launch_bounds__(128, 2) __cluster_dims__(2) k(int* out) {
      int value;
      asm("{ .reg .pred p, q; /* } */ setp.gt.s32 p|q, %1, (1 << 4) + WARP_SZ;\n"
          "  @q bra skip; // ;\n skip: selp.s32 %0, 1, -1, p; }" : "=r"(value) : "r"(*out));
      *out = function(value) + counter;
      printf("%d; \"}\"\n", value);
    })";
  for (const char* flag : {"-O3", "-lineinfo", "-G"})
    expect_round_trip(compile_to_ptx(source, flag));
}

}  // namespace
}  // namespace cutune::test
