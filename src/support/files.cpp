#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <random>

#include "support/error.h"
#include "support/process.h"

namespace cutune::os {
namespace fs = std::filesystem;
namespace {

// No cleanup code runs after SIGKILL, so a shell waits for its channel to close. The retry handles
// a compiler that wrote one more file while terminating.
constexpr const char* remove_when_orphaned =
    R"(read -r _ <&3; command -p rm -rf -- "$0" || { command -p sleep 1; command -p rm -rf -- "$0"; })";

[[noreturn]] void fail_to_write(const fs::path& path) {
  const char* reason = std::strerror(errno);
  throw SystemError("cannot write {}: {}", path.string(), reason);
}

std::string random_name(std::string_view prefix) {
  std::random_device random;
  return fmt::format("{}{:08x}{:08x}", prefix, random(), random());
}

fs::path get_xdg_directory(const char* variable, const char* under_home) {
  const char* xdg = std::getenv(variable);
  if (xdg && *xdg) return fs::path(xdg) / "cutune";
  const char* home = std::getenv("HOME");
  return fs::path(home ? home : "/") / under_home / "cutune";
}

/// Whether `path` is in /proc/self/fd, as the targets of /dev/stdout and /dev/fd/3 are.
bool is_own_descriptor(const fs::path& path) {
  std::error_code missing;
  return fs::equivalent(path.parent_path(), "/proc/self/fd", missing);
}

/// Returns the number of the descriptor that `path` resolves to. A close-on-exec descriptor was not
/// inherited, so it is one of cutune's channels.
int inherited_output(const fs::path& path, const fs::path& descriptor) {
  const int number = fs::is_symlink(descriptor) ? std::stoi(descriptor.filename()) : -1;
  if (fcntl(number, F_GETFD) != 0 || (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY)
    throw SystemError("cannot write {}: the shell did not open it for writing", path.string());
  return number;
}

fs::path get_temporary_root() {
  std::error_code failure;
  fs::path directory = fs::temp_directory_path(failure);
  if (failure) throw SystemError("cannot use $TMPDIR for temporary files: {}", failure.message());
  return directory;
}

/// Resolves the symlink chain of `path`, even if the target does not exist yet.
fs::path end_of_links(fs::path path) {
  constexpr int max_links = 40;
  std::error_code missing;
  for (int links = 0; fs::is_symlink(path, missing) && !is_own_descriptor(path); ++links) {
    if (links == max_links) throw SystemError("cannot write {}: its links loop", path.string());
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

}  // namespace

bool write_all(const Descriptor& file, std::string_view contents) {
  if (file.get() < 0) return false;
  while (!contents.empty()) {
    const ssize_t written = write(file.get(), contents.data(), contents.size());
    if (written < 0) return false;
    contents.remove_prefix(written);
  }
  return true;
}

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto check_size = [&](std::size_t bytes) {
    if (bytes > max_bytes)
      throw InputError("{} is larger than the limit of {} bytes", path.string(), max_bytes);
  };
  std::string contents;
  if (struct stat facts{};
      file.get() >= 0 && fstat(file.get(), &facts) == 0 && S_ISREG(facts.st_mode)) {
    check_size(facts.st_size);
    contents.reserve(facts.st_size);
  }
  std::array<char, 1 << 16> chunk;
  for (;;) {
    const ssize_t got = file.get() < 0 ? -1 : read(file.get(), chunk.data(), chunk.size());
    if (got < 0) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
    if (got == 0) return contents;
    check_size(contents.size() + got);
    contents.append(chunk.data(), got);
  }
}

void write_file(const fs::path& path, std::string_view contents) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!write_all(file, contents)) fail_to_write(path);
}

void check_can_write(const fs::path& path) {
  const fs::path target = fs::absolute(end_of_links(path));
  if (is_own_descriptor(target)) {
    inherited_output(path, target);
  } else if (std::error_code missing; !fs::is_other(target, missing) &&
                                      access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    fail_to_write(path);
  }
}

void write_atomically(const fs::path& path, std::string_view contents) {
  const fs::path target = end_of_links(path);
  if (is_own_descriptor(target)) {
    // The target may be a log that the shell appends to; opening or replacing it would truncate it.
    if (!write_all(Descriptor(dup(inherited_output(path, target))), contents)) fail_to_write(path);
    return;
  }
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) return write_file(path, contents);
  const TemporaryPath draft(target.parent_path(), ".cutune-");
  const Descriptor file(open(draft.path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) fail_to_write(path);
  if (exists) fchmod(file.get(), old.st_mode);
  if (!write_all(file, contents) || rename(draft.path().c_str(), target.c_str()) != 0)
    fail_to_write(path);
}

fs::path get_executable_directory() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path get_cache_directory() { return get_xdg_directory("XDG_CACHE_HOME", ".cache"); }

fs::path get_state_directory() { return get_xdg_directory("XDG_STATE_HOME", ".local/state"); }

TemporaryPath::TemporaryPath(const fs::path& directory, std::string_view prefix)
    : path_(directory / random_name(prefix)),
      cleaner_(std::make_unique<Subprocess>(
          std::vector<std::string>{"/bin/sh", "-c", remove_when_orphaned, path_})) {}

TemporaryPath::~TemporaryPath() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

TemporaryDirectory::TemporaryDirectory() : TemporaryPath(get_temporary_root(), "cutune-") {
  if (mkdir(path().c_str(), 0700) != 0) fail_to_write(path());
}

}  // namespace cutune::os
