// The `__device__` variables that a kernel writes and its job does not list. They are outputs too.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tuning/backends/planner.h"

namespace cutune::tuning {

class OutputVariables {
 public:
  /// Collects the output variables of `baseline`, which every variant must also write.
  OutputVariables(const Job& job, const CompiledKernel& baseline);

  /// Adds a buffer to `problem` for each variable.
  void add_buffers(Problem& problem) const;

  /// Binds the variables of `planned` to their buffers. The launch becomes illegal if it writes
  /// different variables from the baseline, unless `is_reference`.
  PlannedLaunch bind(PlannedLaunch planned, bool is_reference = false) const;

 private:
  struct Variable {
    std::string symbol;
    std::int64_t byte_count = 0;
    Scalar scalar = Scalar::u8;
  };
  /// Keyed by source name.
  using Variables = std::map<std::string, Variable>;
  struct BoundKernel {
    std::weak_ptr<const CompiledKernel> kernel;  ///< Its symbols include the variables.
    Variables variables;
  };

  Variables find_variables(const CompiledKernel& kernel) const;
  std::string find_mismatch(const Variables& variables) const;

  const Job& job_;
  Variables expected_;
  mutable std::map<std::string, BoundKernel> bound_kernels_;  ///< Keyed by code hash.
};

}  // namespace cutune::tuning
