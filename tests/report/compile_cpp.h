#pragma once

#include <string>

#include "support/files.h"
#include "support/process.h"

namespace cutune::test {

/// The compiler's diagnostics for `source` as C++17: empty if every `static_assert` holds.
inline std::string compile_cpp(const std::string& source) {
  const os::TemporaryDirectory directory;
  const std::string path = (directory.path() / "check.cpp").string();
  os::write_atomically(path, source);
  const auto [exit_code, output] =
      os::run({CUTUNE_CXX, "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow",
               "-Wconversion", "-fsyntax-only", path});
  return exit_code == 0 ? output : "The compiler failed: " + output;
}

}  // namespace cutune::test
