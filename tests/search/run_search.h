#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <set>
#include <vector>

#include "search/domain.h"
#include "search/strategy.h"

namespace cutune::test {

using Timer = std::function<std::optional<double>(const Point&)>;

inline std::optional<double> same_time(const Point& /*point*/) { return 1; }

inline std::unique_ptr<Strategy> select_strategy(const Space& space, const SearchOptions& options) {
  return make_strategy(std::make_shared<const Domain>(space), options);
}

/// Every proposal in order, with each batch's times told before the next is asked for.
inline std::vector<Point> run_search(const Space& space, const SearchOptions& options,
                                     const Timer& get_time = same_time,
                                     std::size_t batch_size = 7) {
  const std::unique_ptr<Strategy> strategy = select_strategy(space, options);
  std::vector<Point> points;
  while (!strategy->is_finished()) {
    const std::vector<Point> batch = strategy->ask(batch_size);
    EXPECT_TRUE(batch.size() == batch_size ||
                (batch.size() < batch_size && strategy->is_finished()));
    for (const Point& point : batch) strategy->tell(point, get_time(point));
    points.insert(points.end(), batch.begin(), batch.end());
  }
  EXPECT_TRUE(strategy->ask(1).empty());
  return points;
}

inline std::size_t count_distinct(const std::vector<Point>& points) {
  return std::set(points.begin(), points.end()).size();
}

}  // namespace cutune::test
