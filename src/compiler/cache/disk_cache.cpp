#include "compiler/cache/disk_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <vector>

#include "compiler/driver/toolkit.h"
#include "core/rounding.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/strings.h"

namespace cutune::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view format_line = "cutune compiled kernel 1\n";
constexpr std::size_t max_entry_bytes = 256 << 20;
constexpr std::uintmax_t block_bytes = 4096;

// This file grows by one byte per stored block. Its size measures cache usage, so the directory is
// listed only for eviction.
constexpr std::string_view tally_name = "tally";

std::uintmax_t compute_block_count(std::uintmax_t bytes) { return ceil_div(bytes, block_bytes); }

std::uintmax_t configured_capacity() {
  const std::string megabytes = environment("CUTUNE_CACHE_MB");
  if (megabytes.empty()) return 1 << 30;
  if (megabytes.size() > 9 || megabytes.find_first_not_of("0123456789") != std::string::npos) {
    throw InputError("CUTUNE_CACHE_MB is '{}', but must be a whole number of MiB", megabytes);
  }
  return leading_number(megabytes) << 20;
}

std::string find_header(std::string_view value) {
  return fmt::format("{}{}\n", format_line, os::sha256(value));
}

}  // namespace

DiskCache::DiskCache()
    : directory_(fs::absolute(os::get_cache_directory()) / "compiled"),
      capacity_(configured_capacity()) {}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  const fs::path path = get_path(key);
  if (capacity_ == 0 || get_file_fingerprint(path).empty()) return std::nullopt;
  try {
    const std::string entry = os::read_file(path, max_entry_bytes);
    const std::string_view value = after(after(entry, "\n"), "\n");
    if (!entry.starts_with(find_header(value))) return std::nullopt;
    mark_used(path);
    return std::string(value);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void DiskCache::store(const std::string& key, std::string_view value) const {
  if (capacity_ == 0) return;
  const fs::path path = get_path(key);
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const std::string entry = find_header(value).append(value);
  try {
    // Written in place, since a truncated entry is only a miss. A temporary file would add a
    // process, which removes it after a SIGKILL, to the path from each compile to the GPU.
    os::write_file(path, entry);
  } catch (const std::runtime_error&) {
    return;
  }
  account_added_bytes(entry.size());
}

void DiskCache::account_added_bytes(std::uintmax_t bytes) const {
  const os::Descriptor registry(
      open((directory_ / tally_name).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const std::string marks(compute_block_count(bytes), '.');
  if (write(registry.get(), marks.data(), marks.size()) < 0) return;
  const auto blocks = static_cast<std::uintmax_t>(lseek(registry.get(), 0, SEEK_END));
  if (blocks * block_bytes <= capacity_) return;
  // Another run is already evicting. A file system without locks returns a different error.
  if (flock(registry.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return;
  std::error_code ignored;
  fs::resize_file(directory_ / tally_name, compute_block_count(evict()), ignored);
}

void DiskCache::mark_used(const fs::path& file) { utimensat(AT_FDCWD, file.c_str(), nullptr, 0); }

fs::path DiskCache::get_path(const std::string& key) const {
  return directory_ / key.substr(0, 1) / key;
}

std::uintmax_t DiskCache::evict() const {
  struct File {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<File> files;
  std::uintmax_t total = 0;
  std::error_code failure;
  for (fs::recursive_directory_iterator each(directory_, failure), end; !failure && each != end;
       each.increment(failure)) {
    std::error_code unsized;
    const std::uintmax_t bytes = compute_block_count(each->file_size(unsized)) * block_bytes;
    if (unsized || each->path().filename() == tally_name) continue;
    files.push_back({each->last_write_time(unsized), bytes, each->path()});
    total += bytes;
  }
  std::ranges::sort(files, {}, &File::used);
  // Leave headroom, so that the next store does not list the directory again.
  const std::uintmax_t target = capacity_ / 5 * 4;
  for (const File& file : files) {
    if (total <= target) break;
    fs::remove(file.path, failure);
    total -= file.bytes;
  }
  return total;
}

}  // namespace cutune::compile
