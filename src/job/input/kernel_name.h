// The information encoded in a kernel's mangled symbol.
#pragma once

#include <string>
#include <vector>

#include "core/type.h"

namespace cutune {

struct KernelName {
  explicit KernelName(const std::string& symbol);

  std::string name;  ///< With its namespaces.
  std::vector<std::string> template_arguments;
  /// Opaque, or a pointer to an opaque type, if a type is not built in. An `extern "C"` kernel has
  /// none.
  std::vector<Type> parameters;

  /// "blur<float, 4>": no namespaces, and short enough for a table.
  std::string brief() const;
};

}  // namespace cutune
