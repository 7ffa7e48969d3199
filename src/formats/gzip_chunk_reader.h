// Reads a results file, plain or gzipped, in chunks.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "formats/json_limits.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's type

namespace cutune {

/// Throws InputError for a file that is unreadable, corrupt or exceeds a limit. A truncated gzip
/// file just ends early, as a plain one does.
class GzipChunkReader {
 public:
  explicit GzipChunkReader(const std::filesystem::path& path, JsonLimits limits = JsonLimits());
  GzipChunkReader(const GzipChunkReader&) = delete;
  GzipChunkReader& operator=(const GzipChunkReader&) = delete;
  ~GzipChunkReader();

  /// The chunk is valid until the next call, and is empty at the end of the file.
  std::span<char> read_chunk();

  std::size_t bytes_read() const { return bytes_; }

 private:
  /// Expansion is checked per interval, so that a normal prefix cannot hide a decompression bomb.
  struct Stretch {
    std::size_t start = 0;
    std::size_t packed_start = 0;
    std::size_t values_before = 0;
  };

  void check_expansion();

  gzFile_s* file_;
  JsonLimits limits_;
  std::vector<char> piece_;
  std::size_t bytes_ = 0;
  Stretch stretch_;
};

}  // namespace cutune
