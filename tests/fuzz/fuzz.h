// What the fuzz targets share. Each defines `fuzz`, which may refuse its input with an InputError.
#pragma once

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

namespace cutune::test {

void fuzz(std::string_view input);

inline void require(bool holds, std::string_view rule) {
  if (holds) return;
  fmt::print(stderr, "Broken: {}\n", rule);
  std::abort();
}

/// One file in memory, which each call overwrites.
inline std::filesystem::path file_with(std::string_view contents) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  os::write_file(path, contents);
  return path;
}

}  // namespace cutune::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cutune::test::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const cutune::InputError& rejection) {
    cutune::test::require(*rejection.what() != '\0', "a refusal gives its reason");
  }
  return 0;
}
