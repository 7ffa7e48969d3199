#include "search/domain.h"

#include <algorithm>
#include <bit>

#include "space/solver/draw.h"

namespace cutune {
namespace {

/// For a parameter with more values than this, only a subset is tried around a point.
constexpr std::uint32_t max_alternatives = 32;

std::vector<std::size_t> varying_among(const std::vector<Parameter>& parameters) {
  std::vector<std::size_t> varying;
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (parameters[k].values.size() > 1) varying.push_back(k);
  }
  return varying;
}

/// Steps of every scale are equally likely, so that a long range is searched locally and globally.
std::uint32_t draw_step(std::uint32_t index, std::size_t size, std::mt19937_64& random) {
  const std::uint64_t scale = std::uint64_t{1} << draw_below(std::bit_width(size), random);
  const std::uint64_t step = 1 + draw_below(std::min<std::uint64_t>(scale, size - 1), random);
  return (draw_below(2, random) == 0 ? index + step : index + size - step) % size;
}

}  // namespace

Domain::Domain(const Space& space)
    : space_(space), listed_(space.list(max_listed_count)), varying_(varying_among(parameters())) {}

Domain::Domain(std::vector<Parameter> parameters, std::vector<Point> points)
    : space_(std::move(parameters), {}, {}), varying_(varying_among(space_.parameters())) {
  std::ranges::sort(points);
  listed_ = std::move(points);
}

bool Domain::contains(const Point& point) const {
  return listed_ ? std::ranges::binary_search(*listed_, point) : space_.contains(point);
}

std::optional<Point> Domain::draw(std::mt19937_64& random) const {
  if (!listed_) return space_.sample(random);
  if (listed_->empty()) return std::nullopt;
  return (*listed_)[draw_below(listed_->size(), random)];
}

std::optional<Point> Domain::sample_unvisited_point(const std::set<Point>& taken,
                                                    std::mt19937_64& random) const {
  constexpr std::size_t max_failures = 4;
  // Finding the last unvisited of n points takes about n draws, so `max_repeats` grows with n.
  const std::size_t max_repeats = 20 * (taken.size() + 1);
  for (std::size_t failures = 0, repeats = 0; failures < max_failures && repeats < max_repeats;) {
    std::optional<Point> point = draw(random);
    if (point && !taken.contains(*point)) return point;
    ++(point ? repeats : failures);
  }
  return std::nullopt;
}

Point Domain::with_two_changes(Point point, std::mt19937_64& random) const {
  for (int change = 0; change < 2 && !varying_.empty(); ++change) {
    const std::size_t k = varying_[draw_below(varying_.size(), random)];
    point[k] = draw_step(point[k], parameters()[k].values.size(), random);
  }
  return point;
}

std::vector<Point> Domain::sample_approximately(std::size_t count, std::mt19937_64& random) const {
  if (listed_ && listed_->size() <= count) return *listed_;
  // A draw under sparse constraints takes milliseconds, so each one starts a random walk.
  const std::size_t points_per_draw = listed_ ? 1 : 64;
  constexpr int moves_per_point = 8;
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> point = draw(random);
    if (!point) break;
    points.push_back(*point);
    for (std::size_t walked = 1; walked < points_per_draw; ++walked) {
      for (int move = 0; move < moves_per_point; ++move) {
        if (Point next = with_two_changes(*point, random); contains(next)) point = std::move(next);
      }
      points.push_back(*point);
    }
  }
  return points;
}

std::vector<Point> Domain::get_axis_neighbors(std::size_t parameter, const Point& centre,
                                              std::mt19937_64& random) const {
  std::vector<Point> found;
  const std::size_t size = parameters()[parameter].values.size();
  Point point = centre;
  for (std::uint32_t tried = 0; tried < size && tried < max_alternatives; ++tried) {
    point[parameter] =
        size <= max_alternatives ? tried : draw_step(centre[parameter], size, random);
    if (point != centre && contains(point)) found.push_back(point);
  }
  return found;
}

std::vector<Point> Domain::neighbours(const Point& centre, std::mt19937_64& random) const {
  constexpr int pairs_per_parameter = 4;
  std::vector<Point> found;
  std::vector<std::size_t> stuck;
  for (const std::size_t k : varying_) {
    const std::vector<Point> line = get_axis_neighbors(k, centre, random);
    found.insert(found.end(), line.begin(), line.end());
    if (line.empty()) stuck.push_back(k);
    for (int pair = 0; pair < pairs_per_parameter; ++pair) {
      if (Point point = with_two_changes(centre, random); contains(point))
        found.push_back(std::move(point));
    }
  }
  // Under a constraint such as `a * b == 256`, one parameter can change only if another
  // compensates.
  for (const std::size_t k : stuck) {
    for (int pair = 0; pair < 2 * pairs_per_parameter; ++pair) {
      Point moved = centre;
      moved[k] = draw_step(centre[k], parameters()[k].values.size(), random);
      const std::size_t partner = stuck[draw_below(stuck.size(), random)];
      if (partner != k)
        std::ranges::move(get_axis_neighbors(partner, moved, random), std::back_inserter(found));
    }
  }
  return found;
}

}  // namespace cutune
