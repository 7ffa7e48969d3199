#include "tuning/backends/replay_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace cutune {
namespace {

/// Returns `runnable` with about the fraction `share` of its blocks, reducing the longest axis by
/// whole clusters.
Runnable with_fewer_blocks(Runnable runnable, double share) {
  auto& [block, grid, cluster, shared_bytes, carveout] = runnable.launch.shape;
  const auto axis = static_cast<std::size_t>(std::ranges::max_element(grid) - grid.begin());
  const std::int64_t unit =
      std::max(cluster[axis], runnable.kernel->resources.required_cluster[axis]);
  const auto kept = static_cast<std::int64_t>(share * static_cast<double>(grid[axis]));
  grid[axis] = std::max(kept / unit * unit, unit);
  return runnable;
}

/// A grid-stride loop does all its work with any grid, and takes far longer with a tiny one.
bool loops_over_its_grid(const Runnable& captured, Supervisor& supervisor) {
  constexpr double few_blocks = 32;
  constexpr double max_fraction = 1.0 / 16;
  constexpr double clearly_slower = 1.5;
  const auto blocks = static_cast<double>(volume(captured.launch.shape.grid));
  const Runnable few = with_fewer_blocks(captured, std::min(few_blocks / blocks, max_fraction));
  const Reply with_few = supervisor.sample({&few});
  const Reply with_all = supervisor.sample({&captured});
  return with_few.sample && with_all.sample &&
         with_few.sample->microseconds > clearly_slower * with_all.sample->microseconds;
}

/// A sum changes one number and needs every block. A maximum, a counter or a flag needs only one.
bool hides_skipped_work(const Runnable& captured, const ReferenceOutput& output,
                        Supervisor& supervisor) {
  if (!output.has_sparse_output(captured.launch)) return false;
  const Runnable trimmed = with_fewer_blocks(captured, 255.0 / 256);
  if (trimmed.launch == captured.launch || supervisor.check(trimmed).status != Status::ok)
    return false;
  return !(output.follows_all_input && loops_over_its_grid(captured, supervisor));
}

}  // namespace

std::string format_replay_error(const std::string& kernel, Status status,
                                const std::string& reason) {
  if (status != Status::wrong_output) {
    return fmt::format(
        "cannot verify {}: the program's own launch {} in a replay: {}. It may use something "
        "that a capture does not hold, such as the device heap or a function pointer",
        kernel, failure_phrase(status), reason);
  }
  return fmt::format(
      "cannot verify {}: a replay of the program's own launch does not give its output: {}. If "
      "only rounding differs, say the type, as in --type float; if the order of an output varies, "
      "leave it out with --entry and --compare NAME=none",
      kernel, reason);
}

std::optional<std::string> check_replay_is_verifiable(const std::string& kernel,
                                                      const Runnable& captured,
                                                      const ReferenceOutput& output,
                                                      Supervisor& supervisor) {
  const auto because = [&](const char* it) {
    return fmt::format("cannot verify {}: the captured launch {}. Capture another, with --launch N",
                       kernel, it);
  };
  if (output.only_nans) return because("writes only NaN or infinity");
  if (!output.changed_a_buffer) return because("changes no memory that is compared");
  if (hides_skipped_work(captured, output, supervisor))
    return because("changes so little that skipping work would not show");
  return std::nullopt;
}

}  // namespace cutune
