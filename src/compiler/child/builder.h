// Compiles a Request to a cubin: NVRTC or nvcc generates PTX, which is reduced to the one kernel
// and passed to ptxas. So the probes and the file's other kernels generate no machine code.
#pragma once

#include <optional>

#include "binary/ptx/ast.h"
#include "compiler/child/precompiled.h"

namespace cutune::compile {

/// Works in the current directory.
class Builder {
 public:
  Result build(const Request& request);

 private:
  FrontEndOutput run_front_end(const Request& request, Result& result);
  void extract_kernel(binary::ptx::Module& module, const Request& request, Result& result) const;
  /// Returns the assembler's log, or nullopt on failure.
  std::optional<std::string> assemble(const std::string& ptx, const Options& options,
                                      Result& result) const;

  Toolkit toolkit_;
  PrecompilingNvrtc nvrtc_{toolkit_};
};

}  // namespace cutune::compile
