// Runs nvcc and ptxas for tests of the code that reads their output.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "binary/ptx/analysis/kernel_graph.h"
#include "binary/ptx/parser.h"
#include "support/expect.h"
#include "support/files.h"
#include "support/process.h"

namespace cutune::test {

namespace ptx = binary::ptx;

/// Runs `command` on a file with these contents, and gives its output file. Throws if it fails.
inline std::string run_tool(std::vector<std::string> command, const std::string& file_name,
                            const std::string& contents) {
  const os::TemporaryDirectory directory;
  const std::filesystem::path output = directory.path() / "output";
  os::write_file(directory.path() / file_name, contents);
  command.insert(command.end(), {directory.path() / file_name, "-o", output});
  const os::ProcessResult process_result = os::run(command);
  if (process_result.exit_code != 0) throw std::runtime_error(process_result.output);
  return os::read_file(output, 1 << 28);
}

inline std::string compile_to_ptx(const std::string& source, const std::string& flag = "-O3") {
  return run_tool({"nvcc", "-ptx", "-arch=sm_90", "-std=c++17", "-w", flag}, "source.cu", source);
}

inline std::string assemble(const std::string& text) {
  return run_tool({"ptxas", "-arch=sm_90"}, "module.ptx", text);
}

/// Compiles all the kernels at once. Each body is that of a kernel with these parameters, and may
/// use `x` and `y`, the thread's indices in the grid.
inline std::vector<std::unique_ptr<ptx::KernelGraph>> compile_kernels(
    const std::string& parameters, const std::vector<std::string>& bodies,
    const std::string& declarations = "") {
  std::string source = declarations;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    source += fmt::format(R"(
extern "C" __global__ void k{}({}) {{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  {}
}})",
                          i, parameters, bodies[i]);
  }
  const ptx::Module module = ptx::parse_module(compile_to_ptx(source));
  std::vector<std::unique_ptr<ptx::KernelGraph>> graphs;
  graphs.reserve(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i)
    graphs.push_back(std::make_unique<ptx::KernelGraph>(module, fmt::format("k{}", i)));
  return graphs;
}

}  // namespace cutune::test
