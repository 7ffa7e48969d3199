// Files that persist across runs. Concurrent runs may share them, and a failure only skips caching.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cutune::compile {

class DiskCache {
 public:
  /// Accesses no file. Throws InputError if CUTUNE_CACHE_MB is not a number.
  DiskCache();

  /// Returns nullopt if the entry is missing or damaged. `key` is a hash.
  std::optional<std::string> load(const std::string& key) const;
  void store(const std::string& key, std::string_view value) const;

  const std::filesystem::path& directory() const { return directory_; }
  std::uintmax_t capacity() const { return capacity_; }

  /// Accounts for a file added to the directory, and evicts others if the capacity is exceeded.
  void account_added_bytes(std::uintmax_t bytes) const;
  /// Moves `file` to the end of the eviction order.
  static void mark_used(const std::filesystem::path& file);

 private:
  std::filesystem::path get_path(const std::string& key) const;
  /// Returns the remaining size in bytes.
  std::uintmax_t evict() const;

  std::filesystem::path directory_;
  std::uintmax_t capacity_;
};

}  // namespace cutune::compile
