// The data directory, which all the processes of a program share.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::capture {

using ChunkSink = std::function<void(std::string_view)>;
/// Yields a file's contents in chunks, identically on each call. The contents may be gigabytes.
using ChunkSource = std::function<void(const ChunkSink&)>;

/// The files of one recording. Unless they are kept, the destructor removes the files that were
/// added.
class Store {
 public:
  Store(std::filesystem::path directory, std::int64_t max_bytes);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  /// Returns the name of a file with `contents`, writing it unless it exists. Throws CaptureError.
  std::string put(const ChunkSource& contents);
  void keep() { added_.clear(); }

 private:
  std::filesystem::path directory_;
  std::int64_t remaining_bytes_;
  std::vector<std::filesystem::path> added_;
};

/// Writes the file atomically, readable only by its owner. Throws CaptureError.
void write_private_file(const std::filesystem::path& path, const ChunkSource& contents);

constexpr const char* max_size_exceeded_message =
    "its memory would take the capture past --max-size";

}  // namespace cutune::capture
