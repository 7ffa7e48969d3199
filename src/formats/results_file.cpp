#include "formats/results_file.h"

#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "formats/gzip_chunk_reader.h"
#include "support/error.h"

namespace cutune {
namespace {

namespace fs = std::filesystem;

/// The limits are enforced during the copy, so an endless `pipe` cannot fill the disk.
void copy_text(const fs::path& pipe, const fs::path& copy) {
  GzipChunkReader text(pipe);
  const os::Descriptor file(open(copy.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  for (std::span<char> piece; !(piece = text.read_chunk()).empty();) {
    if (os::write_all(file, {piece.data(), piece.size()})) continue;
    const char* reason = std::strerror(errno);
    throw SystemError("cannot keep the text of {} in {}: {}. Set TMPDIR to a directory with room.",
                      pipe.string(), copy.string(), reason);
  }
}

}  // namespace

const fs::path& ResultsFile::on_disk() {
  if (std::error_code missing; is_other(status(on_disk_, missing))) {
    on_disk_ = directory_.emplace().path() / "results.json";
    copy_text(name_, on_disk_);
  }
  return on_disk_;
}

}  // namespace cutune
