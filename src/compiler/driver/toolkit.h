// Locates the CUDA Toolkit without loading any part of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::compile {

class Toolkit {
 public:
  /// Uses `$CUDA_HOME`, which may not exist. If it is unset, uses the first that exists of: the
  /// toolkit that cutune was built with, that of the nvcc on `$PATH`, and /usr/local/cuda.
  Toolkit();

  /// Throws UnavailableError unless the toolkit exists.
  void require() const;

  /// The worker and plugins look for CUDA's libraries where they were at build time. For any other
  /// toolkit, this adds its directories to `$LD_LIBRARY_PATH`. Call it before any thread starts.
  void export_library_path() const;

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path program(std::string_view name) const { return root_ / "bin" / name; }
  /// Returns only the file name, for the loader to resolve, if a distribution installs it
  /// elsewhere.
  std::filesystem::path library(std::string_view name) const;
  /// The `library` of CUPTI's major version that cutune was built with.
  std::filesystem::path cupti() const;
  std::vector<std::filesystem::path> include_dirs() const;
  bool has_header(const std::filesystem::path& name) const;
  /// Whether the canonical path `header` is one of the toolkit's headers.
  bool owns(const std::filesystem::path& header) const;

  /// Such as "13.0".
  std::string version() const;
  static std::string version_built_with();
  /// Such as "sm_90", oldest first.
  std::vector<std::string> architectures() const;
  /// Changes when the toolkit does.
  std::string identity() const;

 private:
  std::filesystem::path root_;
  std::filesystem::path target_;  ///< The directory that contains include/ and the libraries.
  std::vector<std::filesystem::path> real_include_dirs_;
};

/// Whether the toolkit's headers might read a macro of this name to configure themselves.
bool may_configure_toolkit(std::string_view macro);

/// Returns the size and modification time of `file`; "" if it is missing.
std::string get_file_fingerprint(const std::filesystem::path& file);

/// The value of an environment variable; "" if it is not set.
std::string environment(const char* name);

}  // namespace cutune::compile
