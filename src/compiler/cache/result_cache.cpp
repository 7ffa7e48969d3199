#include "compiler/cache/result_cache.h"

#include "compiler/driver/process_pool.h"
#include "support/hash.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

// Increment this when the same CompileSpec produces different text or a different Result.
constexpr std::string_view recipe_version = "3";

/// Returns the files that nvcc might use as its host compiler, given a name, a path or a directory.
std::vector<std::string> host_compiler_paths(const std::string& given) {
  if (contains(given, "/")) return {given, given + "/gcc"};
  std::vector<std::string> paths;
  const std::string search_path = environment("PATH");
  for (const std::string_view directory : split(search_path, ":")) {
    paths.push_back(std::string(directory) + "/" + (given.empty() ? "gcc" : given));
  }
  return paths;
}

}  // namespace

ResultCache::ResultCache(const Toolkit& toolkit)
    : compilers_(std::string(recipe_version) + toolkit.identity() +
                 get_file_fingerprint(compiler_program())) {
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    compilers_ += '\0' + environment(name);
  }
}

std::string ResultCache::compute_key(const CompileSpec& spec) {
  std::string host_compiler = environment("NVCC_CCBIN");
  std::string text = compilers_;
  for (const std::string& flag : spec.options.nvcc) {
    if (flag.starts_with("--compiler-bindir=")) host_compiler = after(flag, "=");
    if (!flag.starts_with("--options-file=")) continue;
    for (const std::string_view file : split(after(flag, "="), ","))
      text += remembered_stamp(std::string(file));
  }
  for (const std::string& path : host_compiler_paths(host_compiler)) text += remembered_stamp(path);
  return os::sha256(text + spec.key());
}

std::string ResultCache::compute_assembly_key(const Request& request) const {
  return os::sha256(compilers_ + encode(request));
}

std::optional<Result> ResultCache::load(const std::string& key) {
  const std::optional<std::string> bytes = disk_.load(key);
  if (!bytes) return std::nullopt;
  auto result = decode<Result>(*bytes);
  for (const auto& [path, stamp] : result.outside_headers) {
    if (remembered_stamp(path) != stamp) return std::nullopt;
  }
  return result;
}

void ResultCache::store(const std::string& key, const Result& result) const {
  if (result.is_repeatable) disk_.store(key, encode(result));
}

std::string ResultCache::remembered_stamp(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto [found, is_new] = stamps_.try_emplace(path);
  if (is_new) found->second = get_file_fingerprint(path);
  return found->second;
}

}  // namespace cutune::compile
