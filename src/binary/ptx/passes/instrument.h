// Makes a kernel report its memory accesses, barriers and executed code to the access checker.
//
// The result cannot fault or hang: an invalid access is skipped, and a trap or an overdue loop ends
// its thread. Precondition: `graph.find_unknown_instruction()` is empty.
#pragma once

#include <string>
#include <vector>

#include "binary/ptx/analysis/kernel_graph.h"

namespace cutune::binary::ptx {

struct InstrumentedModule {
  Module module;
  /// For each access site, the symbol of the variable that it accesses, or "".
  std::vector<std::string> site_variables{""};
  std::size_t coverage_point_count = 0;
  int min_shared_access_bytes = 4;  ///< At most 4.
  int min_global_access_bytes = 4;
  bool has_data_dependent_addresses = false;  ///< Or an assertion.
  bool has_fences = false;
  bool uses_heap = false;
};

/// `checker` defines the functions of checker_interface.h.
InstrumentedModule instrument_kernel(const KernelGraph& graph, const Module& checker);

}  // namespace cutune::binary::ptx
