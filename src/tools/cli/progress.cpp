#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace cutune::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::string time_text(double seconds) {
  return seconds < 120 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60);
}

}  // namespace

void ProgressLine::show(const Result& result, std::optional<std::size_t> planned) {
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  const std::lock_guard lock(mutex_);
  const std::size_t done = result.trials.size();
  std::size_t failed = 0;
  std::optional<double> best;
  for (const Trial& trial : result.trials) {
    failed += has_failed(trial);
    if (trial.timing) best = std::min(best.value_or(median_us(trial)), median_us(trial));
  }
  std::string line = runs_ > 1 ? fmt::format("[{}/{}] ", runs_done_ + 1, runs_) : "";
  line += fmt::format("{}: {}{} done, {} failed", result.kernel, done,
                      planned ? fmt::format(" of {}", std::max(*planned, done)) : "", failed);
  if (best) line += fmt::format(", best {:.4g} us", *best);
  const double own =
      planned ? std::min(1.0, static_cast<double>(done) / static_cast<double>(*planned)) : 0;
  const double share = (static_cast<double>(runs_done_) + own) / static_cast<double>(runs_);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  if (share > 0) line += fmt::format(", {} left", time_text(spent.count() * (1 - share) / share));
  // A line that wraps could not be erased.
  if (terminal.ws_col > 0) line.resize(std::min<std::size_t>(line.size(), terminal.ws_col - 1));
  std::fputs((erase_line + line).c_str(), stderr);
  is_shown_ = true;
}

void ProgressLine::end_run() {
  const std::lock_guard lock(mutex_);
  ++runs_done_;
  if (std::exchange(is_shown_, false)) std::fputs(erase_line, stderr);
}

}  // namespace cutune::cli
