#include "api/doctor.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "api/capture_program.h"
#include "compiler/driver/toolkit.h"
#include "device/worker/supervisor.h"
#include "support/files.h"
#include "support/strings.h"
#include "tuning/warnings.h"

namespace cutune::doctor {
namespace {

namespace fs = std::filesystem;

constexpr ExitCode unavailable = ExitCode::no_gpu_or_toolkit;
// Long enough for several of another process's time slices.
constexpr double watch_us = 50'000;

std::pair<long long, long long> parse_version(const std::string& text) {
  return {compile::leading_number(text), compile::leading_number(compile::after(text, "."))};
}

/// If `body` throws, the check fails with `advice`.
template <typename Attempt>
Check attempt(const std::string& subject, const char* advice, Attempt body) {
  try {
    Check check = body();
    check.subject = subject;
    return check;
  } catch (const Error& error) {
    if (error.code() == ExitCode::interrupted) throw;
    return {subject, error.what(), advice, unavailable};
  }
}

Check check_installation() {
  const fs::path directory = os::get_executable_directory();
  std::vector<std::string> missing;
  for (const auto& [part, use] : {std::pair{"cutune-compiler", X_OK},
                                  {"cutune-inspect", X_OK},
                                  {"cutune-worker", X_OK},
                                  {"cutune-worker.fatbin", R_OK},
                                  {"kernels", R_OK},
                                  {capture::library_name, R_OK}}) {
    if (access((directory / part).c_str(), use) != 0) missing.emplace_back(part);
  }
  if (missing.empty())
    return {"installation", "cutune " CUTUNE_VERSION " in " + directory.string()};
  return {"installation", fmt::format("{} lacks {}", directory.string(), fmt::join(missing, ", ")),
          "Install cutune again. To have it elsewhere, link to it: a copy leaves its parts behind.",
          ExitCode::internal};
}

Check check_directory(const char* subject, const fs::path& directory, const char* advice) {
  // The directory is created on first use, under the nearest directory that exists.
  std::error_code missing;
  fs::path nearest = fs::absolute(directory);
  while (!fs::exists(nearest, missing)) nearest = nearest.parent_path();
  if (access((nearest / ".").c_str(), W_OK | X_OK) == 0) return {subject, directory};
  const char* cause = std::strerror(errno);
  return {subject, fmt::format("cannot write in {}: {}", nearest.string(), cause), advice};
}

struct CompilesFor {
  std::string version;  ///< Empty if there is no usable toolkit.
  std::vector<std::string> architectures;
};

Check check_toolkit(CompilesFor& compiles) {
  const compile::Toolkit toolkit;
  const std::string version = toolkit.version();
  const std::string found = fmt::format("CUDA {} in {}", version, toolkit.root().string());
  if (parse_version(version) < parse_version("12.8"))
    throw UnavailableError("{} is too old", found);
  compiles = {version, toolkit.architectures()};
  if (parse_version(version).first == parse_version(compile::Toolkit::version_built_with()).first)
    return {.found = found};
  return {.found = fmt::format("{}, but cutune was built with {}", found,
                               compile::Toolkit::version_built_with()),
          .advice = "Tuning needs that version's libraries. Keep them, or build cutune again."};
}

/// nvcc needs a host compiler and a temporary directory even for a file with only kernels.
Check check_nvcc() {
  const os::TemporaryDirectory directory;
  const fs::path source = directory.path() / "empty.cu";
  os::write_file(source, "__global__ void empty() {}\n");
  const os::ProcessResult process_result =
      os::run({compile::Toolkit().program("nvcc"), "-cubin", "-o", directory.path() / "empty.cubin",
               source});
  if (process_result.exit_code == 0) return {.found = "compiles a kernel"};
  const std::string_view error = compile::first_error(process_result.output);
  return {.found = std::string(error.empty() ? process_result.output : error),
          .advice = "Files with host code need nvcc. Install a g++ that this toolkit supports."};
}

/// The library needs the driver, so a helper process loads it. As in a captured program, the
/// toolkit's CUPTI takes precedence over the one that the library was built with.
Check check_capture() {
  const fs::path directory = os::get_executable_directory();
  const fs::path cupti = compile::Toolkit().cupti();
  std::vector<std::string> command{directory / "cutune-inspect", "--load"};
  if (cupti.is_absolute()) command.push_back(cupti);
  command.push_back(directory / capture::library_name);
  const os::ProcessResult process_result = os::run(command);
  if (process_result.exit_code == 0) return {"capture", "its library and CUPTI load"};
  const std::string cupti_name = cupti.filename();
  std::string remedy = "Install cutune again.";
  if (compile::contains(process_result.output, "libcuda.so")) {
    remedy = "Install NVIDIA's driver.";
  } else if (compile::contains(process_result.output, cupti_name)) {
    remedy = fmt::format("Install CUPTI, or set CUDA_HOME to a toolkit that has {}.", cupti_name);
  }
  return {
      "capture",
      process_result.output.empty() ? "its library crashes as it is loaded" : process_result.output,
      "`cutune capture` will record nothing. " + remedy};
}

Check check_gpu(const DeviceInfo& gpu, const CompilesFor& compiles) {
  const std::string architecture = gpu.limits.architecture();
  const std::string found = fmt::format("{}, {}", gpu.name, architecture);
  if (parse_version(gpu.limits.compute_capability()) < parse_version("7.5"))
    return {"", found, "cutune needs sm_75 (Turing) or later.", unavailable};
  if (!compiles.version.empty() && std::ranges::count(compiles.architectures, architecture) == 0) {
    return {"", found,
            fmt::format("CUDA {} does not compile for it. Install a toolkit that does.",
                        compiles.version),
            unavailable};
  }
  const ClockReading reading = Supervisor(gpu.index).read_clock(watch_us);
  Result watched{.device = gpu};
  watched.clock = {reading.mhz, reading.mhz};
  add_device_warnings(watched, reading.preempted_fraction);
  std::vector<std::string> advice;
  advice.reserve(watched.warnings.size());
  for (const Warning& warning : watched.warnings) advice.push_back(warning.message);
  return {.found = fmt::format("{}, at {:.0f} MHz", found, reading.mhz),
          .advice = fmt::format("{}", fmt::join(advice, " "))};
}

void add_gpu_checks(const CompilesFor& compiles, std::vector<Check>& checks) {
  std::vector<DeviceInfo> gpus;
  checks.push_back(attempt(
      "driver",
      "Check that `nvidia-smi` lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it. If it "
      "lists none, install NVIDIA's driver, or start the container with `--gpus all`. `cutune "
      "analyze` works with no GPU.",
      [&] {
        gpus = list_devices();
        if (gpus.empty()) throw UnavailableError("the driver lists no GPU");
        return check_driver(gpus.front(), compiles.version);
      }));
  const std::size_t first_gpu = checks.size();
  for (const DeviceInfo& gpu : gpus) {
    checks.push_back(
        attempt(fmt::format("GPU {}", gpu.index),
                "See in `nvidia-smi` whether another process holds it, or its memory is full.",
                [&] { return check_gpu(gpu, compiles); }));
  }
  // One usable GPU is enough to tune on.
  const std::span of_gpus = std::span(checks).subspan(first_gpu);
  if (std::ranges::count(of_gpus, ExitCode::success, &Check::failure) == 0) return;
  for (Check& check : of_gpus) {
    if (std::exchange(check.failure, ExitCode::success) != ExitCode::success)
      check.advice += " --device chooses another GPU.";
  }
}

}  // namespace

Check check_driver(const DeviceInfo& gpu, const std::string& toolkit_version) {
  Check check{"driver", fmt::format("{}{}for CUDA {}", gpu.driver, gpu.driver.empty() ? "" : ", ",
                                    gpu.driver_cuda)};
  const auto driver = parse_version(gpu.driver_cuda);
  const auto toolkit = parse_version(toolkit_version);
  if (gpu.driver_cuda.empty() || driver >= toolkit) return check;
  check.found += fmt::format(", is older than the toolkit, {}", toolkit_version);
  // Machine code runs on any driver of its major version; PTX needs one as new as the toolkit.
  if (driver.first == toolkit.first) {
    check.advice =
        "Kernels will run, but a plugin that holds only PTX will not. Update the driver.";
  } else {
    check.advice =
        fmt::format("Update the driver, or build cutune with a CUDA {} toolkit.", driver.first);
    check.failure = unavailable;
  }
  return check;
}

std::vector<Check> check_machine() {
  std::vector<Check> checks{
      check_installation(),
      check_directory("cache", os::get_cache_directory(),
                      "Every run will compile anew. Set XDG_CACHE_HOME to a directory of yours."),
      check_directory("journals", os::get_state_directory(),
                      "--resume will find nothing. Set XDG_STATE_HOME to a directory of yours.")};
  CompilesFor compiles;
  checks.push_back(attempt("toolkit", "Install the CUDA Toolkit, 12.8 or later.",
                           [&] { return check_toolkit(compiles); }));
  if (!compiles.version.empty())
    checks.push_back(attempt("nvcc", "Set TMPDIR to a directory of yours.", check_nvcc));
  // A missing component would be misreported as a driver error.
  if (checks.front().failure != ExitCode::success) return checks;
  add_gpu_checks(compiles, checks);
  checks.push_back(check_capture());
  return checks;
}

const Check* first_failure(const std::vector<Check>& checks) {
  const auto failed = std::ranges::find_if(
      checks, [](const Check& check) { return check.failure != ExitCode::success; });
  return failed == checks.end() ? nullptr : &*failed;
}

}  // namespace cutune::doctor
