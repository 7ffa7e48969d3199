// The valid points that a search chooses among, whether or not they can be listed.
#pragma once

#include <optional>
#include <random>
#include <set>
#include <vector>

#include "space/solver/space.h"

namespace cutune {

class Domain {
 public:
  static constexpr std::size_t max_listed_count = 1'000'000;

  explicit Domain(const Space& space);
  /// Exactly `points`, which are distinct.
  Domain(std::vector<Parameter> parameters, std::vector<Point> points);

  const std::vector<Parameter>& parameters() const { return space_.parameters(); }
  /// How many parameters have several values.
  std::size_t varying_count() const { return varying_.size(); }
  double cartesian() const { return space_.cartesian(); }

  /// Every point in ascending order, or nullopt if they are too many or too slow to enumerate.
  const std::optional<std::vector<Point>>& listed() const { return listed_; }

  bool contains(const Point& point) const;

  /// A random point outside `taken`, or nullopt if none is found.
  std::optional<Point> sample_unvisited_point(const std::set<Point>& taken,
                                              std::mt19937_64& random) const;

  /// About `count` points from the whole domain, with duplicates. Far cheaper than exact sampling.
  std::vector<Point> sample_approximately(std::size_t count, std::mt19937_64& random) const;

  /// Points that differ from `centre` in one parameter, and a few in two. May contain duplicates.
  std::vector<Point> neighbours(const Point& centre, std::mt19937_64& random) const;

 private:
  std::optional<Point> draw(std::mt19937_64& random) const;
  /// Valid points that differ from `centre` in `parameter` only.
  std::vector<Point> get_axis_neighbors(std::size_t parameter, const Point& centre,
                                        std::mt19937_64& random) const;
  Point with_two_changes(Point point, std::mt19937_64& random) const;

  Space space_;
  std::optional<std::vector<Point>> listed_;
  std::vector<std::size_t> varying_;
};

}  // namespace cutune
