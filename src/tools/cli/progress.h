#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "core/result.h"

namespace cutune::cli {

/// A line on a terminal that is rewritten in place. Thread-safe.
class ProgressLine {
 public:
  explicit ProgressLine(std::size_t runs) : runs_(runs) {}

  /// `planned` is the run's total trial count, if known.
  void show(const Result& result, std::optional<std::size_t> planned);
  /// Erases the line, to make room for the run's table.
  void end_run();

 private:
  std::mutex mutex_;
  std::size_t runs_;
  std::size_t runs_done_ = 0;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace cutune::cli
