// What the PTX of each compiled kernel says, worked out once for each code hash.
#pragma once

#include <expected>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "binary/ptx/analysis/kernel_graph.h"
#include "compiler/driver/compiler.h"
#include "device/api/equivalence.h"

namespace cutune::tuning {

/// The error completes "it could not be verified, because ...".
using KernelGraphResult =
    std::expected<std::shared_ptr<const binary::ptx::KernelGraph>, std::string>;

KernelGraphResult build_kernel_graph(const CompiledKernel& kernel);

/// The name that the source has for a variable, as "counter" for a function's static.
std::string get_source_name(const std::string& symbol);

struct InstrumentedKernel {
  std::shared_ptr<const CompiledKernel> kernel;
  device::InstrumentedCode code;
};

class KernelAnalyses {
 public:
  KernelAnalyses(Compiler& compiler, std::string architecture)
      : compiler_(compiler), architecture_(std::move(architecture)) {}

  const KernelGraphResult& get_graph(const CompiledKernel& kernel);

  /// Returns at once, so that several kernels are assembled in parallel.
  void start_instrumenting(const CompiledKernel& kernel);
  /// Waits for the assembler. The error is as `get_graph`'s.
  const std::expected<InstrumentedKernel, std::string>& get_instrumented(
      const CompiledKernel& kernel);

  /// Its floating-point instructions that approximate or flush to zero.
  std::set<std::string> list_approximations(const CompiledKernel& kernel);

 private:
  struct Instrumentation {
    std::shared_future<Compilation> assembly;  ///< Invalid once `result` is final.
    std::expected<InstrumentedKernel, std::string> result;
  };

  Compiler& compiler_;
  std::string architecture_;
  std::map<std::string, KernelGraphResult> graphs_;
  std::map<std::string, Instrumentation> instrumentations_;
};

}  // namespace cutune::tuning
