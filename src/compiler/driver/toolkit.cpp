#include "compiler/driver/toolkit.h"

#include <cuda.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/strings.h"

namespace cutune::compile {
namespace fs = std::filesystem;
namespace {

constexpr std::array library_directories{"lib64", "lib", "extras/CUPTI/lib64"};

bool is_there(const fs::path& path) { return !get_file_fingerprint(path).empty(); }

std::string version_text(long long number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

fs::path find_root() {
  if (const std::string home = environment("CUDA_HOME"); !home.empty()) return fs::absolute(home);
  if (is_there(CUTUNE_CUDA_ROOT "/bin/ptxas")) return CUTUNE_CUDA_ROOT;
  // An nvcc may be a link from outside its toolkit, even the one that cutune was built with.
  const std::string path = CUTUNE_CUDA_ROOT "/bin:" + environment("PATH") + ":/usr/local/cuda/bin";
  for (const fs::path directory : split(path, ":")) {
    if (is_there(directory / "nvcc"))
      return fs::canonical(directory / "nvcc").parent_path().parent_path();
  }
  return CUTUNE_CUDA_ROOT;
}

/// NVIDIA's installers link the target's directories into `root`; conda's packages do not.
fs::path target_under(const fs::path& root) {
  for (const char* target : {"targets/x86_64-linux", "targets/sbsa-linux"}) {
    if (!is_there(root / "include/cuda.h") && is_there(root / target)) return root / target;
  }
  return root;
}

}  // namespace

Toolkit::Toolkit() : root_(find_root()), target_(target_under(root_)) {
  for (const fs::path& directory : include_dirs()) {
    std::error_code failure;
    const fs::path real = fs::canonical(directory, failure);
    if (!failure) real_include_dirs_.push_back(real);
  }
}

void Toolkit::require() const {
  if (is_there(program("nvcc")) && is_there(program("ptxas"))) return;
  throw UnavailableError(
      "there is no CUDA Toolkit at {} (bin/nvcc or bin/ptxas is missing). Set CUDA_HOME to the "
      "directory that holds it.",
      root_.string());
}

void Toolkit::export_library_path() const {
  if (root_ == CUTUNE_CUDA_ROOT) return;
  std::string path = environment("LD_LIBRARY_PATH");
  for (const char* directory : library_directories) {
    if (is_there(target_ / directory))
      path += (path.empty() ? "" : ":") + (target_ / directory).native();
  }
  setenv("LD_LIBRARY_PATH", path.c_str(), 1);
}

fs::path Toolkit::library(std::string_view name) const {
  for (const char* directory : library_directories) {
    if (is_there(target_ / directory / name)) return target_ / directory / name;
  }
  return name;
}

fs::path Toolkit::cupti() const {
  return library(fmt::format("libcupti.so.{}", CUDA_VERSION / 1000));
}

std::vector<fs::path> Toolkit::include_dirs() const {
  std::vector<fs::path> directories{target_ / "include"};
  if (is_there(target_ / "include/cccl")) directories.push_back(target_ / "include/cccl");
  return directories;
}

bool Toolkit::has_header(const fs::path& name) const {
  return name.is_relative() &&
         std::ranges::any_of(real_include_dirs_,
                             [&](const fs::path& directory) { return is_there(directory / name); });
}

bool Toolkit::owns(const fs::path& header) const {
  return std::ranges::any_of(real_include_dirs_, [&](const fs::path& directory) {
    return header.native().starts_with(directory.native() + "/");
  });
}

std::string Toolkit::version() const {
  require();
  const fs::path header = target_ / "include/cuda.h";
  const std::string text = is_there(header) ? os::read_file(header, 1 << 26) : "";
  const long long number = leading_number(after(text, "#define CUDA_VERSION "));
  if (number == 0) throw UnavailableError("{} gives no version", header.string());
  return version_text(number);
}

std::string Toolkit::version_built_with() { return version_text(CUDA_VERSION); }

std::vector<std::string> Toolkit::architectures() const {
  require();
  const os::ProcessResult listed = os::run({program("nvcc"), "--list-gpu-code"});
  if (listed.exit_code != 0) throw UnavailableError("nvcc does not run: {}", listed.output);
  std::vector<std::string> names;
  for (const std::string_view line : split(listed.output, "\n")) {
    if (line.starts_with("sm_")) names.emplace_back(line);
  }
  std::ranges::sort(names, {},
                    [](const std::string& name) { return leading_number(after(name, "_")); });
  return names;
}

std::string Toolkit::identity() const {
  std::string identity = root_;
  for (const fs::path& part : {program("nvcc"), program("ptxas"), library("libnvrtc.so"),
                               root_ / "nvvm/bin/cicc", target_ / "include/cuda.h"}) {
    identity += " " + get_file_fingerprint(part);
  }
  for (const fs::path& directory : include_dirs())
    identity += " " + get_file_fingerprint(directory / "cub/version.cuh");
  return identity;
}

bool may_configure_toolkit(std::string_view macro) {
  const auto prefixes = {"_",  "CUB_", "CUDA",   "CURAND", "CCCL",      "THRUST",
                         "NV", "CG_",  "NDEBUG", "LIBCU",  "QUALIFIERS"};
  return std::ranges::any_of(prefixes, [&](const char* start) { return macro.starts_with(start); });
}

std::string get_file_fingerprint(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace cutune::compile
