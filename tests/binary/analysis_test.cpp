#include <algorithm>

#include "binary/ptx/analysis/coverage.h"
#include "binary/ptx/analysis/dependence.h"
#include "binary/ptx/analysis/pointer_origins.h"
#include "binary/toolkit.h"

namespace cutune::test {
namespace {

TEST(ControlFlowGraph, FindsSuccessorsLoopsAndUnreachableBlocks) {
  const std::vector<ptx::Statement> body = ptx::parse_statements(R"(
    @p bra done;
    loop: add.u32 a, a, 1; @q bra loop;
    bra done;
    trap;
    done: ret;)");
  const ptx::ControlFlowGraph graph(body);
  const std::vector<ptx::BasicBlock>& blocks = graph.get_blocks();
  EXPECT_EQ(blocks.at(0).successors, (std::vector<std::size_t>{4, 1}));
  EXPECT_EQ(blocks.at(1).successors, (std::vector<std::size_t>{1, 2}));
  EXPECT_EQ(graph.get_reverse_postorder(), (std::vector<std::size_t>{0, 1, 2, 4}));
  for (std::size_t i = 0; i < blocks.size(); ++i) EXPECT_EQ(blocks[i].is_in_loop, i == 1) << i;
}

TEST(Dependence, TellsArgumentsThatAreDataFromThoseThatDecideControl) {
  const auto graphs =
      compile_kernels("float* out, int count, float gain, int lane, int stride", {R"(
      __shared__ volatile int shared_stride;
      if (threadIdx.x == 0) shared_stride = stride;
      __syncthreads();
      if (x < count) out[x * shared_stride] = threadIdx.x == lane ? out[x] * gain : 0;)"});
  std::string is_control;
  for (const std::string& mask : find_control_parameter_bytes(*graphs[0]))
    is_control += mask.front() != 0 ? "y" : "n";
  EXPECT_EQ(is_control, "yynyy");
}

TEST(Dependence, FindsEachVariableThatAKernelMayWrite) {
  const auto graphs =
      compile_kernels("int* out",
                      {"*out = table[x];", "atomicAdd(&totals.sum, table[x]);",
                       "increment(&table[x]);", "*(int**)out = table;", "*alias = 1;"},
                      R"(struct Totals { int count; float sum; };
         __device__ Totals totals = {1, 2};
         __device__ int table[4] = {1, 2, 3, 4};
         __device__ int* alias = table;
         __device__ __noinline__ void increment(int* value) { ++*value; })");
  const auto describe = [&](std::size_t index) {
    std::string text;
    for (const auto& [declaration, type] : find_written_variables(*graphs[index]))
      text += declaration->name + type;
    return text;
  };
  EXPECT_EQ(describe(0), "");
  EXPECT_EQ(describe(1), "totalsf32");
  for (const std::size_t index : {2, 3, 4}) EXPECT_EQ(describe(index), "table") << index;
}

TEST(PointerOrigins, NameAVariableOnlyWhereEveryPathLeadsToIt) {
  const auto graphs =
      compile_kernels("int* out, int n",
                      {"for (int j = x; j < n; j += 7) ((volatile int*)first)[j] = j;",
                       "((volatile int*)(n ? first : second))[x] = 1;",
                       "((volatile int*)(n ? first : out))[x] = 1;"},
                      "__shared__ int first[64], second[64];");
  for (std::size_t i = 0; i < graphs.size(); ++i) {
    const ptx::KernelGraph& graph = *graphs[i];
    const auto origins = find_pointer_origins(graph);
    std::set<std::string> names;
    for (const ptx::Operation& operation : graph.get_operations()) {
      if (operation.instruction->opcode != "st") continue;
      const auto origin = origins[*graph.find_value(operation, operation.instruction->operands[0])];
      names.insert(origin ? graph.get_values()[*origin].name : "unknown");
    }
    EXPECT_EQ(names, std::set<std::string>{i == 0 ? "first" : "unknown"}) << i;
  }
}

/// Every coverage point has run, but for the block with the marker instruction `pmevent`.
std::optional<std::string> find_gap(const ptx::KernelGraph& graph, bool has_selected = true) {
  std::string is_executed;
  for (const auto& [index, selecting_predicate] : list_coverage_points(graph)) {
    const ptx::Operation& operation = graph.get_operations()[index];
    const bool is_marked = std::ranges::any_of(
        graph.get_functions()[operation.function_index].block_operations[operation.block_index],
        [&](std::size_t i) { return graph.get_operations()[i].instruction->opcode == "pmevent"; });
    is_executed += static_cast<char>(selecting_predicate ? has_selected : !is_marked);
  }
  return find_unexecuted_shape_dependent_code(graph, is_executed);
}

TEST(Coverage, ObjectsOnlyToUnexecutedCodeThatCouldRunAndSeesTheBlock) {
  const std::vector<std::pair<std::string, bool>> cases{
      {"if (in[x] == 7) { MARK; out[blockIdx.x] = 1; }", true},
      {"out[threadIdx.x] = 0; if (in[x] == 7) { MARK; out[threadIdx.x + 1] = 1; }", true},
      {"if (n == 7) { MARK; __syncthreads(); }", true},
      {"out[x] = in[x]; if (n == 7) { MARK; atomicAdd(out + blockIdx.x, 1); }", true},
      {"if (in[x] == 7) { MARK; out[x] = 1; }", false},
      {"if (in[x] == 7) { MARK; out[x + gridDim.x * blockDim.x] = 1; }", false},
      {"if (blockDim.x == 32) { MARK; out[threadIdx.x] = 1; }", false},
      {"out[threadIdx.x] = 0; if (n % 4 != 0) { MARK; out[threadIdx.x + n] = 1; }", false},
      {"out[x] = in[x] == 7 ? threadIdx.x : in[x];", false}};
  std::vector<std::string> bodies;
  bodies.reserve(cases.size());
  for (const auto& [body, has_gap] : cases) bodies.push_back(body);
  const auto graphs = compile_kernels("int* out, const int* in, int n", bodies,
                                      "#define MARK asm volatile(\"pmevent 1;\")\n");
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(find_gap(*graphs[i]).has_value(), cases[i].second) << bodies[i];
  EXPECT_TRUE(contains(find_gap(*graphs.back(), false).value_or(""), "which loaded data selects"));
}

}  // namespace
}  // namespace cutune::test
