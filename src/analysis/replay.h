// Runs a search against recorded times, with no GPU.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "formats/recorded_run.h"
#include "search/strategy.h"

namespace cutune {

/// The space is exactly the recorded configurations. One Replay serves any number of searches.
class Replay {
 public:
  explicit Replay(const RecordedRun& recorded);

  struct Outcome {
    std::string strategy;
    /// One for each evaluated configuration, in order; nullopt for a failure.
    std::vector<std::optional<double>> microseconds;
  };

  /// The strategy proposes `batch` configurations at a time, and then receives their times.
  Outcome run(const SearchOptions& options, std::size_t batch) const;

 private:
  std::map<Point, std::optional<double>> times_;
  std::shared_ptr<const Domain> domain_;
};

WarmStart make_warm_start(const RecordedRun& recorded);

}  // namespace cutune
