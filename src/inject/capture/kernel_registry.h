// The state of each kernel of this process, and the index file that `cutune capture` reads.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "formats/capture_index.h"
#include "inject/capture/launch_list.h"

namespace cutune::capture {

/// Thread-safe.
class KernelRegistry {
 public:
  explicit KernelRegistry(const Settings& settings);

  /// Counts a launch before it is made. Returns its number if it is to be recorded, else nullopt.
  std::optional<std::int64_t> register_launch(std::string_view symbol);

  /// Returns false for a kernel that will never be tuned, or whose list is already incomplete.
  bool lists_launches(std::string_view symbol);
  /// `arguments` have their pointers masked.
  void add_launch(std::string_view symbol, const LaunchShape& shape,
                  std::vector<std::string> arguments);

  /// Throws CaptureError if the index would exceed the size that can be read.
  void keep(const std::string& symbol, Recording recording);
  void reject(const std::string& symbol, std::string reason);

  /// Adds a launch that the GPU has finished. Includes launches from graphs.
  void add_run(std::string_view symbol, const Dim3& block, const Dim3& grid, std::int64_t ns);

  /// The index is rewritten as the program runs, so that a crash loses little data.
  void save();
  void save_periodically();

 private:
  struct Entry {
    Kernel kernel;
    std::int64_t calls = 0;  ///< Launches outside graphs.
    inject::LaunchList launch_list;
    bool is_excluded = false;
  };

  Entry& get_entry(std::string_view symbol);

  const Settings& settings_;
  std::string file_;
  std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::size_t regions_ = 0;
  std::int64_t remaining_list_bytes_ = 4 << 20;
  std::mutex saving_;
  std::chrono::steady_clock::time_point saved_at_;
};

}  // namespace cutune::capture
