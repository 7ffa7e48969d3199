// Which configurations to try, and in what order.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "space/solver/space.h"

namespace cutune {

class Domain;

class Strategy {
 public:
  virtual ~Strategy() = default;

  virtual std::string name() const = 0;

  /// Returns up to `count` valid points that were neither proposed nor passed to `tell`. Never
  /// waits for results: returns fewer only when the search has finished.
  virtual std::vector<Point> ask(std::size_t count) = 0;

  /// Reports the time of `point`, or nullopt for a failure. Results may arrive late and in any
  /// order, and only a point's first counts. A point that was not proposed uses no budget.
  virtual void tell(const Point& point, std::optional<double> microseconds) = 0;

  /// Whether results affect proposals, in which case few points should be in flight.
  virtual bool learns() const = 0;

  /// True once no more points will be proposed. Detecting exhaustion may take one empty `ask`.
  virtual bool is_finished() const = 0;
};

/// Configurations with their times in microseconds, or nullopt for a failure.
using WarmStart = std::vector<std::pair<Scope, std::optional<double>>>;

/// Predictors of a point's time that are known without evaluating it, equally many for each point.
struct Features {
  std::vector<double> distance_features;  ///< Close for similar points; on any scale.
  /// Both vary by about 1. A point tends to be faster for a higher monotonic feature, and may be
  /// faster or slower for a higher linear feature. Results override both priors.
  std::vector<double> monotonic_features;
  std::vector<double> linear_features;
};
using FeatureFunction = std::function<Features(const Point&)>;

struct SearchOptions {
  std::string strategy;  ///< One of `strategy_names()`, or empty for cutune to choose.
  std::optional<std::size_t> budget;
  std::uint64_t seed = 0;
  bool until_stopped = false;     ///< The caller ends the search, so it must not stop by itself.
  bool slow_evaluations = false;  ///< An evaluation takes about a second, not a millisecond.
  std::size_t parallel = 1;       ///< How many slow evaluations run at once.
  FeatureFunction features;       ///< Optional.
  WarmStart warm_start;           ///< From another size or GPU. Only their ranking matters.
};

std::vector<std::string> strategy_names();

/// The default strategy is exhaustive if that is cheap, else model-guided. The strategy proposes at
/// most `options.budget` points.
std::unique_ptr<Strategy> make_strategy(std::shared_ptr<const Domain> domain,
                                        const SearchOptions& options);

}  // namespace cutune
