#include "compiler/child/precompiled.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/personality.h>

#include <algorithm>
#include <fstream>

#include "support/descriptor.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/strings.h"

namespace cutune::compile {
namespace fs = std::filesystem;
namespace {

// One header takes up to 200 MB, and must not evict the kernels or fill a disk.
constexpr std::uintmax_t min_cache_capacity = 512 << 20;
constexpr std::uintmax_t min_free_bytes = 2ULL << 30;
constexpr std::size_t max_own_headers = 2;

// Each of these headers takes NVRTC half a second or more. cuda_fp16.h and mma.h take a few
// milliseconds.
bool is_heavy(std::string_view header) {
  if (header.starts_with("cuda/std/cstd") || header == "cuda/std/climits") return false;
  return header.starts_with("cub/") || header.starts_with("cuda/") ||
         header.starts_with("cooperative_groups") || header == "curand_kernel.h";
}

bool has_room(const fs::path& directory) {
  std::error_code failure;
  fs::create_directories(directory, failure);
  const fs::space_info space = fs::space(directory, failure);
  return !failure && space.available >= min_free_bytes && access(directory.c_str(), W_OK) == 0;
}

// NVRTC does not validate the file, so a corrupt one would crash it in every run. A checksum is
// appended.
constexpr std::size_t checksum_bytes = 16;

/// Covers all but the last `skipped` bytes, which are returned in `tail`.
struct Digest {
  std::string checksum;
  std::string tail;
};

Digest compute_digest(const fs::path& file, std::size_t skipped) {
  const os::Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t size = lseek(opened.get(), 0, SEEK_END);
  if (size <= static_cast<off_t>(skipped)) return {};
  void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, opened.get(), 0);
  if (bytes == MAP_FAILED) return {};
  const std::string_view all(static_cast<const char*>(bytes), size);
  const std::string_view image = all.substr(0, all.size() - skipped);
  Digest digest{fmt::format("{:016x}", std::hash<std::string_view>()(image)),
                std::string(all.substr(image.size()))};
  munmap(bytes, size);
  return digest;
}

bool is_intact(const fs::path& file) {
  const Digest digest = compute_digest(file, checksum_bytes);
  return !digest.checksum.empty() && digest.checksum == digest.tail;
}

bool seal(const fs::path& draft, const fs::path& file) {
  const std::string checksum = compute_digest(draft, 0).checksum;
  return !checksum.empty() && (std::ofstream(draft, std::ios::app) << checksum).flush() &&
         rename(draft.c_str(), file.c_str()) == 0;
}

}  // namespace

PrecompilingNvrtc::PrecompilingNvrtc(const Toolkit& toolkit)
    : nvrtc_(toolkit), toolkit_identity_(toolkit.identity()) {}

FrontEndOutput PrecompilingNvrtc::compile(const Request& request) {
  std::vector<std::string> options = request.options.nvrtc;
  options.push_back("--gpu-architecture=" + virtual_architecture(request.options));
  const std::string preamble =
      request.early_macros + hoisted_includes(request) + "#pragma nv_hdrstop\n";
  const std::string text = preamble + request.body;
  if (std::ranges::none_of(request.hoisted_headers, is_heavy)) {
    return nvrtc_.compile(text, request.files, options);
  }

  const fs::path file = get_file(preamble, options);
  State& state = states_[file];
  // While another child builds the header, one compile without it takes about as long as waiting.
  if (state == State::unseen || state == State::being_made_elsewhere) {
    state = prepare(file, preamble, options, state == State::being_made_elsewhere);
  }
  if (state == State::ready) {
    options.push_back("--use-pch=" + file.native());
    FrontEndOutput output = nvrtc_.compile(text, request.files, options);
    options.pop_back();
    const std::string_view notice = "using precompiled header file";
    if (contains(output.log, notice)) {
      output.log = after(after(output.log, notice), "\n");
      return output;
    }
    // The file was evicted, or a header in it has changed. The next run rebuilds it.
    state = State::unusable;
    unlink(file.c_str());
    if (!output.ptx.empty()) return output;
  }
  return nvrtc_.compile(text, request.files, options);
}

fs::path PrecompilingNvrtc::get_file(const std::string& preamble,
                                     const std::vector<std::string>& options) const {
  const int persona = personality(0xffffffff);
  const fs::path shared = cache_.directory() / "headers";
  const bool can_share = persona != -1 && (persona & ADDR_NO_RANDOMIZE) != 0 &&
                         cache_.capacity() >= min_cache_capacity && has_room(shared);
  const std::string key = os::sha256(fmt::format("{} {} {} {}", toolkit_identity_, nvrtc_.address(),
                                                 fmt::join(options, " "), preamble));
  return (can_share ? shared : fs::path(".")) / (key + ".pch");
}

PrecompilingNvrtc::State PrecompilingNvrtc::prepare(const fs::path& file,
                                                    const std::string& preamble,
                                                    std::vector<std::string> options,
                                                    bool may_wait) const {
  const bool is_shared = file.is_absolute();
  if (!is_shared && (states_.size() > max_own_headers || !has_room("."))) return State::unusable;
  const std::string stamp = get_file_fingerprint(file);
  if (!is_intact(file)) {
    os::Descriptor lock(
        open((file.native() + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (flock(lock.get(), may_wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0) {
      return errno == EWOULDBLOCK ? State::being_made_elsewhere : State::unusable;
    }
    if (get_file_fingerprint(file) != stamp)
      return State::ready;  // Another child has just built it.
    const os::TemporaryPath draft(file.parent_path(), "draft-");
    options.push_back("--create-pch=" + draft.path().native());
    if (nvrtc_.compile(preamble, {}, options).ptx.empty() || !seal(draft.path(), file))
      return State::unusable;
    lock = os::Descriptor();
    if (is_shared) cache_.account_added_bytes(leading_number(get_file_fingerprint(file)));
  }
  DiskCache::mark_used(file);
  return State::ready;
}

}  // namespace cutune::compile
