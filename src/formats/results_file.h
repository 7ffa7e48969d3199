// A results file is read more than once: to check its limits, and to detect its format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/files.h"

namespace cutune {

class ResultsFile {
 public:
  explicit ResultsFile(const std::filesystem::path& path) : name_(path), on_disk_(path) {}

  /// For messages.
  const std::string& name() const { return name_; }

  /// Returns the path to read. A pipe can be read only once, so it is copied to a temporary file.
  /// Throws InputError, whose message does not name the file.
  const std::filesystem::path& on_disk();

 private:
  std::string name_;
  std::filesystem::path on_disk_;
  std::optional<os::TemporaryDirectory> directory_;
};

}  // namespace cutune
