#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/driver/compiler.h"
#include "compiler/driver/protocol.h"

namespace cutune::compile {

/// A variant reduced to what affects its code.
struct CompileSpec {
  /// Throws InputError for a flag or a value that cannot be passed to a compiler.
  CompileSpec(const Source& of_source, const Variant& variant);

  /// Equal for two CompileSpecs that generate the same code with the same compilers.
  std::string key() const;

  /// The kernel that the entry names, or null if the source does not declare it.
  const KernelDeclaration* declaration() const { return source.find_kernel(entry); }

  Source source;
  std::string entry;                          ///< With parameter values substituted.
  std::map<std::string, std::string> values;  ///< Only for parameters that the source uses.
  std::vector<std::string> symbols;
  Options options;
  bool is_for_fields = false;  ///< Lists the fields of structs and produces no cubin.
};

}  // namespace cutune::compile
