// NVRTC, loaded from the toolkit that is found at run time.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/child/front_end.h"
#include "compiler/driver/toolkit.h"

namespace cutune::compile {

class Nvrtc {
 public:
  explicit Nvrtc(const Toolkit& toolkit);
  ~Nvrtc();

  /// Fails with an empty log if NVRTC is not installed.
  FrontEndOutput compile(const std::string& text, const std::map<std::string, std::string>& files,
                         const std::vector<std::string>& options) const;

  /// The load address. A precompiled header is valid only for an NVRTC at the same address.
  const void* address() const;

 private:
  struct Functions;
  std::unique_ptr<const Functions> functions_;
  std::vector<std::string> common_options_;
};

}  // namespace cutune::compile
