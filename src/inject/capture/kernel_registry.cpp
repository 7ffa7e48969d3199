#include "inject/capture/kernel_registry.h"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "inject/capture/capture_error.h"
#include "inject/capture/store.h"

namespace cutune::capture {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_total_regions = 30'000;

bool is_requested(const Settings& settings, const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangle(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  const std::string name = demangle ? demangle.get() : symbol;
  // The list of kernels shows no namespaces, and may format template arguments with different
  // spaces.
  const auto unspaced = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  const std::string names = unspaced(name + "\n" + without_namespaces(name));
  const auto matches = [&](const std::string& part) {
    return names.find(unspaced(part)) != names.npos;
  };
  return (settings.only.empty() || std::ranges::any_of(settings.only, matches)) &&
         std::ranges::none_of(settings.skip, matches);
}

}  // namespace

KernelRegistry::KernelRegistry(const Settings& settings)
    : settings_(settings),
      // The name starts with the time, so that the earliest process's recording is the one that is
      // kept.
      file_(settings.directory + "/" +
            std::to_string(std::chrono::system_clock::now().time_since_epoch().count()) + "-" +
            std::to_string(getpid()) + ".json") {}

KernelRegistry::Entry& KernelRegistry::get_entry(std::string_view symbol) {
  if (const auto found = entries_.find(symbol); found != entries_.end()) return found->second;
  Entry& entry = entries_[std::string(symbol)];
  entry.kernel.symbol = symbol;
  entry.is_excluded = !is_requested(settings_, entry.kernel.symbol);
  if (entry.is_excluded) entry.kernel.reason = "--only or --skip leaves it out";
  return entry;
}

std::optional<std::int64_t> KernelRegistry::register_launch(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  auto& [kernel, calls, launch_list, is_excluded] = get_entry(symbol);
  if (++calls != settings_.launch || !kernel.reason.empty()) return std::nullopt;
  kernel.reason = "the program ended during its launch";
  return calls;
}

bool KernelRegistry::lists_launches(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  const Entry& entry = get_entry(symbol);
  return !entry.is_excluded && entry.launch_list.is_complete();
}

void KernelRegistry::add_launch(std::string_view symbol, const LaunchShape& shape,
                                std::vector<std::string> arguments) {
  const std::lock_guard lock(mutex_);
  get_entry(symbol).launch_list.add_launch(shape, std::move(arguments), remaining_list_bytes_);
}

void KernelRegistry::keep(const std::string& symbol, Recording recording) {
  {
    const std::lock_guard lock(mutex_);
    if (regions_ + recording.memory.size() > max_total_regions)
      throw CaptureError("the capture is full: choose kernels with --only");
    regions_ += recording.memory.size();
    Kernel& kernel = get_entry(symbol).kernel;
    kernel.block = recording.shape.block;
    kernel.grid = recording.shape.grid;
    kernel.recording = std::move(recording);
  }
  save();
}

void KernelRegistry::reject(const std::string& symbol, std::string reason) {
  {
    const std::lock_guard lock(mutex_);
    get_entry(symbol).kernel.reason = std::move(reason);
  }
  save();
}

void KernelRegistry::add_run(std::string_view symbol, const Dim3& block, const Dim3& grid,
                             std::int64_t ns) {
  const std::lock_guard lock(mutex_);
  auto& [kernel, calls, launch_list, is_excluded] = get_entry(symbol);
  if (!is_excluded) launch_list.add_run(block, grid, remaining_list_bytes_);
  if (kernel.launches++ == 0 && !kernel.recording) {
    kernel.block = block;
    kernel.grid = grid;
  }
  kernel.gpu_ns += ns;
}

void KernelRegistry::save() {
  const std::lock_guard saving(saving_);
  Capture capture{.data = "."};
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [symbol, entry] : entries_) {
      Kernel& kernel = capture.kernels.emplace_back(entry.kernel);
      kernel.launches = std::max(kernel.launches, entry.calls);
      kernel.distinct_launches = entry.launch_list.get_launches();
      kernel.lists_every_launch = entry.launch_list.is_complete();
      if (!kernel.reason.empty()) continue;
      kernel.reason = entry.calls == 0 ? "it is launched only from a CUDA graph"
                                       : "it has fewer launches than --launch asks for";
    }
  }
  saved_at_ = Clock::now();
  write_private_file(file_, [&](const ChunkSink& take) { take(serialize_index(capture)); });
}

void KernelRegistry::save_periodically() {
  std::unique_lock saving(saving_);
  if (Clock::now() - saved_at_ < std::chrono::seconds(1)) return;
  saving.unlock();
  save();
}

}  // namespace cutune::capture
