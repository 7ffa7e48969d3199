#include "inject/capture/store.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "inject/capture/capture_error.h"
#include "support/descriptor.h"

namespace cutune::capture {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno_error() {
  throw CaptureError(std::string("its data could not be written: ") + std::strerror(errno));
}

}  // namespace

Store::Store(fs::path directory, std::int64_t max_bytes)
    : directory_(std::move(directory)), remaining_bytes_(max_bytes) {
  for (const fs::directory_entry& file : fs::directory_iterator(directory_)) {
    std::error_code gone;
    const auto bytes = static_cast<std::int64_t>(file.file_size(gone));
    if (!gone && file.path().extension() == ".bin") remaining_bytes_ -= bytes;
  }
}

Store::~Store() {
  for (const fs::path& file : added_) {
    std::error_code gone;
    if (hard_link_count(file, gone) == 1) unlink(file.c_str());
  }
}

std::string Store::put(const ChunkSource& contents) {
  std::size_t hash = 0;
  std::int64_t bytes = 0;
  contents([&](std::string_view part) {
    hash = hash * 0x9e3779b97f4a7c15 + std::hash<std::string_view>()(part);
    bytes += std::ssize(part);
  });
  std::string name = std::to_string(hash) + "-" + std::to_string(bytes) + ".bin";
  if (std::ranges::count(added_, directory_ / name) > 0) return name;
  if (fs::exists(directory_ / name)) {
    // A second hard link tells the process that wrote the file to keep it if its launch is
    // rejected.
    std::error_code already;
    create_hard_link(directory_ / name, directory_ / (name + ".needed"), already);
    return name;
  }
  remaining_bytes_ -= bytes;
  if (remaining_bytes_ < 0) throw CaptureError(max_size_exceeded_message);
  write_private_file(directory_ / name, contents);
  added_.push_back(directory_ / name);
  return name;
}

void write_private_file(const fs::path& path, const ChunkSource& contents) {
  rlimit room{};
  getrlimit(RLIMIT_FSIZE, &room);
  std::string draft = path.string() + ".XXXXXX";
  const os::Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.get() < 0) throw_errno_error();
  const std::shared_ptr<void> at_end(nullptr, [&](void*) { unlink(draft.c_str()); });
  contents([&](std::string_view part) {
    // Writing past this limit would raise a signal that terminates the program.
    if (part.size() > room.rlim_cur)
      throw CaptureError("its memory is larger than `ulimit -f` allows a file to be");
    room.rlim_cur -= part.size();
    while (!part.empty()) {
      const ssize_t written = TEMP_FAILURE_RETRY(write(file.get(), part.data(), part.size()));
      if (written <= 0) throw_errno_error();
      part.remove_prefix(written);
    }
  });
  if (rename(draft.c_str(), path.c_str()) != 0) throw_errno_error();
}

}  // namespace cutune::capture
