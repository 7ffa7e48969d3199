// The launches that a captured program made of one kernel, replayed on the recorded launch's
// memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuning/backends/planner.h"

namespace cutune::tuning {

struct ProgramLaunch {
  LaunchGroup group;
  /// nullopt if the launch has a pointer where the recorded launch has none.
  std::optional<Runnable> runnable;
  /// For each argument, a mask of the bytes that varied or were not recorded.
  std::vector<std::string> unknown_bytes;
};

class ProgramLaunches {
 public:
  virtual ~ProgramLaunches() = default;

  virtual std::vector<ProgramLaunch> list_launches() const = 0;
  /// False if the program made launches that are not listed.
  virtual bool is_complete() const = 0;

  /// Plans each of `configurations` as a replacement for the listed launch at `index`.
  virtual std::vector<PlannedLaunch> plan_replacements(
      std::size_t index, const std::vector<Scope>& configurations) const = 0;

  /// The source's kernel, a substitute for machine code that has no PTX. Null without a source.
  virtual std::shared_ptr<const CompiledKernel> get_source_kernel() const = 0;
};

}  // namespace cutune::tuning
