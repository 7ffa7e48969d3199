#include "tools/cli/capture_directory.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "job/input/capture_file.h"
#include "support/error.h"
#include "support/files.h"

namespace cutune::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view data_prefix = "cutune-data-";

std::set<fs::path> list_entries(const fs::path& directory) {
  return {fs::directory_iterator(directory), fs::directory_iterator()};
}

bool is_data_directory(const fs::path& path) {
  return path.filename().string().starts_with(data_prefix);
}

std::vector<capture::Kernel> read_kernels(const fs::path& index) {
  try {
    return read_capture(index).kernels;
  } catch (const InputError& error) {
    spdlog::warn("one process's kernels are left out: {}", error.what());
    return {};
  }
}

void merge_launch_lists(capture::Kernel& kernel, const capture::Kernel& other) {
  kernel.lists_every_launch &= other.lists_every_launch;
  std::vector<capture::DistinctLaunch>& launches = kernel.distinct_launches;
  for (const capture::DistinctLaunch& launch : other.distinct_launches) {
    const auto same = std::ranges::find_if(launches, [&](const capture::DistinctLaunch& known) {
      return std::tie(known.shape, known.arguments, known.varying_bytes) ==
             std::tie(launch.shape, launch.arguments, launch.varying_bytes);
    });
    if (same != launches.end()) {
      same->count += launch.count;
    } else if (launches.size() < capture::max_distinct_launch_count) {
      launches.push_back(launch);
    } else {
      kernel.lists_every_launch = false;
    }
  }
}

std::set<std::string> list_files(const capture::Capture& capture) {
  std::set<std::string> files;
  for (const capture::Kernel& kernel : capture.kernels) {
    if (!kernel.recording) continue;
    files.insert({kernel.recording->code, kernel.recording->ptx});
    for (const capture::Region& region : kernel.recording->memory)
      files.insert({region.before, region.after});
  }
  return files;
}

}  // namespace

CaptureDirectory::CaptureDirectory(const fs::path& directory)
    : directory_(fs::absolute(directory)) {
  std::error_code error;
  if (exists(directory_, error) && !is_directory(directory_, error))
    throw InputError("-o {} is a file, and a capture is a directory", directory.string());
  if (is_new_ = fs::create_directories(directory_, error); error)
    throw SystemError("cannot create {}: {}", directory.string(), error.message());
  if (!exists(directory_ / capture::index_name) &&
      !std::ranges::all_of(list_entries(directory_), is_data_directory))
    throw InputError("-o {} holds other files; give a new directory, or an older capture",
                     directory.string());
  lock_ = os::Descriptor(open(directory_.c_str(), O_RDONLY | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("another capture is being written to {}", directory.string());
  fs::permissions(directory_, fs::perms::owner_all);
  std::string name = (directory_ / data_prefix).string() + "XXXXXX";
  if (!mkdtemp(name.data()))
    throw SystemError("cannot write in {}: {}", directory.string(), std::strerror(errno));
  data_ = name;
}

CaptureDirectory::~CaptureDirectory() {
  if (is_kept_) return;
  std::error_code ignored;
  fs::remove_all(data_, ignored);
  if (is_new_) fs::remove(directory_, ignored);
}

capture::Capture CaptureDirectory::merge_process_indexes() const {
  capture::Capture all{.data = data_.filename()};
  std::map<std::string, std::size_t> indices;
  for (const fs::path& file : list_entries(data_)) {
    if (file.extension() != ".json") continue;
    for (capture::Kernel& kernel : read_kernels(file)) {
      const auto [entry, is_new] = indices.try_emplace(kernel.symbol, all.kernels.size());
      if (is_new) {
        all.kernels.push_back(std::move(kernel));
        continue;
      }
      capture::Kernel& known = all.kernels[entry->second];
      if (!known.recording && kernel.recording) std::swap(known, kernel);
      known.launches += kernel.launches;
      known.gpu_ns += kernel.gpu_ns;
      merge_launch_lists(known, kernel);
    }
  }
  std::ranges::stable_sort(all.kernels, std::greater(), &capture::Kernel::gpu_ns);
  return all;
}

void CaptureDirectory::keep(const capture::Capture& capture) {
  const mode_t usual = umask(S_IRWXG | S_IRWXO);
  os::write_atomically(directory_ / capture::index_name, serialize_index(capture));
  umask(usual);
  is_kept_ = true;
  const std::set<std::string> needed = list_files(capture);
  for (const fs::path& file : list_entries(data_)) {
    if (!needed.contains(file.filename())) fs::remove(file);
  }
  for (const fs::path& older : list_entries(directory_)) {
    if (is_data_directory(older) && older != data_) fs::remove_all(older);
  }
}

}  // namespace cutune::cli
