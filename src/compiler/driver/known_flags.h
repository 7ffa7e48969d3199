// The nvcc flags that cutune recognizes.
#pragma once

#include <string>
#include <string_view>

namespace cutune::compile {

enum class Role {
  define,
  undefine,
  include_dir,
  system_include_dir,
  first_include,
  options_file,
  host_compiler,
  host_options,
  ptxas_options,
  target,
  front_end,     ///< NVRTC treats the flag as nvcc does.
  both_stages,   ///< Also passed to ptxas.
  not_in_nvrtc,  ///< NVRTC needs no such flag, or fails without it, which falls back to nvcc.
  only_in_nvrtc,
  dropped,  ///< Affects only host code, linking or output files.
};

struct KnownFlag {
  std::string_view short_name;
  std::string_view long_name;
  bool has_value;
  Role role;
  /// The flag affects device code, so it is imported from a build's compile command.
  bool follows_build = false;
};

struct Flag {
  const KnownFlag* known = nullptr;
  std::string value;  ///< Empty if the value is the next argument.
};

Flag parse_nvcc_flag(std::string_view word);

}  // namespace cutune::compile
