#pragma once

#include "compiler/driver/compiler.h"
#include "job/instance.h"

namespace cutune {

/// The source and its compiler.
struct Toolchain {
  Compiler& compiler;
  const Source& source;
  std::string architecture;
};

/// Returns a hint on specifying template arguments, if a kernel that failed to compile lacks them.
std::string hint_for_template(const Job& job, const Scope& scope, const Source& source);

/// Returns the Variant that compiles `configuration` of the kernel `entry`.
Variant make_variant(const Job& job, const TextTemplate& entry, const Configuration& configuration,
                     const Toolchain& toolchain);

}  // namespace cutune
