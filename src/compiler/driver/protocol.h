// The protocol between cutune and a compiler process: one Request, then one Result.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernel.h"

namespace cutune::compile {

/// The variables whose initializers name the kernel and the requested symbols in the PTX.
inline constexpr std::string_view entry_probe = "cutune_entry";
inline constexpr std::string_view symbol_probe = "cutune_symbol_";
/// Part of the mangled name of every variable that describes a type.
inline constexpr std::string_view fact_probe = "11cutune_factI";
/// The file that `#line` names for generated code, so that its errors are identifiable.
inline constexpr std::string_view probe_file = "cutune-probe";
/// Errors are distinguished by their line in `probe_file`: the entry's, then one for each symbol.
inline constexpr std::size_t entry_line = 1;
inline constexpr std::size_t first_symbol_line = 2;

/// A variant's flags, grouped by the tool that receives them.
struct Options {
  std::string architecture;
  std::vector<std::string> nvcc;
  std::vector<std::string> nvrtc;
  std::vector<std::string> ptxas;  ///< Used after NVRTC; nvcc forwards its own.
  std::vector<std::string> include_dirs;
  std::vector<std::string> system_include_dirs;
  std::vector<std::string> first_includes;  ///< Paths, or names to look up on the include path.
  std::vector<std::string> macros;  ///< The -D and -U flags, which reach the compilers as text.
  bool needs_nvcc = false;
};

struct Request {
  Options options;
  std::string early_macros;                  ///< Directives that come before any header.
  std::vector<std::string> hoisted_headers;  ///< Included next.
  std::string body;
  std::map<std::string, std::string> files;  ///< The snapshot, which `body` includes.
  std::string source_directory;
  std::vector<std::string> symbols;
  bool is_for_types_only = false;
  std::string ptx;  ///< If set, this PTX is only assembled, with `options.ptxas`.
};

struct Result {
  CompiledKernel kernel;
  std::vector<std::string> facts;  ///< Mangled names that contain `fact_probe`.
  std::string error;               ///< Empty on success.
  bool is_repeatable = true;       ///< False if the same request might have a different result.
  std::map<std::string, std::string> outside_headers;  ///< The fingerprint of each, by path.
};

std::string encode(const Request& request);
std::string encode(const Result& result);
/// Throws SystemError if `bytes` is not a complete Request or Result.
template <typename Message>
Message decode(std::string_view bytes);

}  // namespace cutune::compile
