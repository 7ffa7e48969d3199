#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace cutune::os {

class Subprocess;

/// The whole file. Throws InputError if it cannot be read or is longer than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Writes in place, for a file with no concurrent reader. Throws SystemError.
void write_file(const std::filesystem::path& path, std::string_view contents);

/// Writes a temporary file next to `path`, then renames it, so readers see the old or the new
/// contents and a failure loses no data. A symlink is followed; a device, a pipe or an open
/// descriptor such as /dev/stdout is written directly. Throws SystemError.
void write_atomically(const std::filesystem::path& path, std::string_view contents);

/// Throws SystemError if `write_atomically` would find no directory or descriptor to write to.
void check_can_write(const std::filesystem::path& path);

/// Returns false, with errno set, if `file` is not open or `contents` is not fully written.
bool write_all(const Descriptor& file, std::string_view contents);

/// The directory of the running executable, with symlinks resolved.
std::filesystem::path get_executable_directory();

/// `$XDG_CACHE_HOME/cutune` or `~/.cache/cutune`. It may not exist yet.
std::filesystem::path get_cache_directory();

/// `$XDG_STATE_HOME/cutune` or `~/.local/state/cutune`. It may not exist yet.
std::filesystem::path get_state_directory();

/// A unique path in `directory`. Anything at that path is removed on destruction, and also if this
/// process is killed.
class TemporaryPath {
 public:
  TemporaryPath(const std::filesystem::path& directory, std::string_view prefix);
  ~TemporaryPath();
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::unique_ptr<Subprocess> cleaner_;
};

/// A private directory under `$TMPDIR`.
class TemporaryDirectory : public TemporaryPath {
 public:
  TemporaryDirectory();
};

}  // namespace cutune::os
