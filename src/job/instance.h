// A job at one problem size on one kind of GPU: its space, and the launch of each configuration.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/device.h"
#include "core/launch.h"
#include "job/job.h"
#include "space/solver/space.h"

namespace cutune {

constexpr std::array<const char*, 3> cluster_names{"cluster_x", "cluster_y", "cluster_z"};

/// Whether `name` is a launch or compiler setting rather than a macro.
bool is_launch_setting(std::string_view name);

/// Returns the names whose values are passed to the compiler: listed parameters, macros, and the
/// block's if the entry names them.
std::set<std::string> macro_names(const Job& job);

/// Integer-valued variables are ints, so that 1e6 behaves as 1000000. But in C++ 1 / 2.0 is not 1 /
/// 2, so this converts those written as plain decimals back to floats.
void restore_floats(const Job& job, Scope& scope);

struct Configuration {
  Scope parameters;
  /// The names that expressions can use: limits, variables, parameters, block_* and grid_*.
  Scope scope;
  LaunchShape shape;
  bool grid_follows_threads = false;
  int max_registers = 0;
};

class Instance {
 public:
  /// `changed` replaces some of the job's variables. Throws InputError. `job` must outlive the
  /// Instance.
  Instance(const Job& job, const DeviceLimits& limits, const Scope& changed = {});

  const Job& job() const { return job_; }
  const DeviceLimits& limits() const { return limits_; }
  const Scope& variables() const { return variables_; }
  /// The variables and the device's limits.
  const Scope& constants() const { return constants_; }
  const Space& space() const { return *space_; }

  Configuration configure(const Scope& parameters) const;
  /// The launch of the job's reference kernel, which starts from the baseline's parameters.
  Configuration configure_reference(Scope parameters) const;

  /// Returns the first constraint that `parameters` violate, or null.
  const Expression* broken_constraint(const Scope& parameters) const;

  /// Returns the values of `choices`, after validating their parameter names.
  Scope evaluate(const std::vector<Named<Choice>>& choices, std::string_view what) const;

 private:
  void add_variables(const Scope& changed);
  std::vector<Parameter> listed_parameters() const;
  void add_default_blocks(std::vector<Parameter>& parameters);
  Configuration configure(const Scope& parameters, const LaunchRule& rule) const;

  const Job& job_;
  DeviceLimits limits_;
  Scope variables_;
  Scope constants_;
  std::vector<Expression> constraints_;
  std::optional<Space> space_;
};

/// Returns the conventional block: 256, 16x16 or 8x8x4.
Dim3 get_default_block(std::size_t axes);

}  // namespace cutune
