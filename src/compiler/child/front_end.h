// The common interface of NVRTC and nvcc: each compiles a Request to PTX.
#pragma once

#include <string>

#include "compiler/driver/protocol.h"

namespace cutune::compile {

/// The file name under which both compilers receive the Request's text.
inline constexpr const char* main_file = "cutune.cu";

struct FrontEndOutput {
  std::string ptx;  ///< Empty on failure.
  std::string log;
};

inline std::string hoisted_includes(const Request& request) {
  std::string text;
  for (const std::string& header : request.hoisted_headers) text += "#include <" + header + ">\n";
  return text;
}

/// Returns "compute_90" for "sm_90".
inline std::string virtual_architecture(const Options& options) {
  return "compute" +
         options.architecture.substr(std::min<std::size_t>(2, options.architecture.size()));
}

}  // namespace cutune::compile
