#include <cmath>

#include "search/run_search.h"
#include "space/make_space.h"
#include "space/solver/draw.h"

namespace cutune::test {
namespace {

constexpr std::uint64_t seeds = 5;

/// A time of 1 at the best point, which is at no power of two and next to some that fail.
class ModelSearch : public testing::Test {
 protected:
  static std::optional<double> get_time(const Point& point) {
    const double a = point[0] + 1;
    const double b = point[1] + 1;
    if (a * b > 100) return std::nullopt;
    return (1 + std::fabs(std::log(a / 13))) * (1 + std::fabs(std::log(b / 6))) *
           (point[2] == 2 ? 1 : 1.5) * (1 + 0.1 * std::fabs(point[3] - 3.0));
  }

  static double best_among(const std::vector<Point>& points, const Timer& timer = get_time) {
    double best = HUGE_VAL;
    for (const Point& point : points) best = std::min(best, timer(point).value_or(best));
    return best;
  }

  double mean_best(SearchOptions options, std::size_t batch = 1) const {
    double sum = 0;
    for (options.seed = 0; options.seed < seeds; ++options.seed)
      sum += best_among(run_search(space, options, get_time, batch));
    return sum / seeds;
  }

  WarmStart make_warm_start(const std::vector<Point>& points, const Timer& timer) const {
    WarmStart results;
    for (const Point& point : points) results.emplace_back(space.values_at(point), timer(point));
    return results;
  }

  Space space = make_space({parameter("a", "range(1, 25)"), parameter("b", "range(1, 13)"),
                            parameter("layout", "['row', 'column', 'tiled', 'packed']"),
                            parameter("share", "[0.0, 0.1, 0.25, 0.6, 0.9]")},
                           {"a + b > 3"});
  std::vector<Point> everything = space.list(10'000).value_or(std::vector<Point>());
};

TEST_F(ModelSearch, BeatsRandomSearchWithAThirdOfTheEvaluations) {
  EXPECT_LT(mean_best({"model", 50}), 1.05);
  EXPECT_GT(mean_best({"random", 150}), 1.15);
}

TEST_F(ModelSearch, LearnsFromBatches) { EXPECT_LT(mean_best({"model", 96}, 16), 1.05); }

TEST_F(ModelSearch, LearnsFromResultsThatComeLateAndOutOfOrder) {
  const auto strategy = select_strategy(space, {"model", 100});
  std::mt19937_64 random(0);
  std::vector<Point> pending = strategy->ask(16);
  std::vector<Point> told;
  while (!pending.empty()) {
    shuffle_front(pending, 1, random);
    told.push_back(pending.front());
    pending.erase(pending.begin());
    strategy->tell(told.back(), get_time(told.back()));
    for (const Point& point : strategy->ask(1)) pending.push_back(point);
  }
  EXPECT_EQ(count_distinct(told), 100U);
  EXPECT_LT(best_among(told), 1.05);
}

TEST_F(ModelSearch, StopsByItselfNearTheBestAndSoonerWhenEvaluationsAreSlow) {
  const std::vector<Point> slow = run_search(space, {.slow_evaluations = true}, get_time);
  const std::vector<Point> fast = run_search(space, {}, get_time);
  EXPECT_LT(best_among(slow), 1.05);
  EXPECT_LT(slow.size(), fast.size());
  EXPECT_LT(fast.size(), 500U);
}

TEST_F(ModelSearch, WaitsLongerForAGainWithManyCompilers) {
  EXPECT_LT(run_search(space, {.slow_evaluations = true}).size(), 64U);
  EXPECT_GT(run_search(space, {.slow_evaluations = true, .parallel = 32}).size(), 128U);
}

TEST_F(ModelSearch, GoesOnUntilStoppedIfToldTo) {
  const auto strategy = select_strategy(space, {.until_stopped = true, .slow_evaluations = true});
  for (const Point& point : strategy->ask(100)) strategy->tell(point, 1);
  EXPECT_FALSE(strategy->is_finished());
}

TEST_F(ModelSearch, SpendsABudgetOfMoreResultsThanItsModelHolds) {
  const std::vector<Point> points = run_search(space, {"model", 700}, get_time);
  EXPECT_EQ(count_distinct(points), 700U);
  EXPECT_EQ(best_among(points), 1);
}

TEST_F(ModelSearch, StartsAtTheWinnerOfAWarmStart) {
  EXPECT_EQ(mean_best({.budget = 1, .warm_start = make_warm_start(everything, get_time)}), 1);
}

TEST_F(ModelSearch, GeneralizesFromAWarmStartThatCoversLittle) {
  const WarmStart few = make_warm_start(run_search(space, {"random", 100, 99}), get_time);
  EXPECT_LT(mean_best({.budget = 12, .warm_start = few}), mean_best({.budget = 12}));
}

TEST_F(ModelSearch, RecoversFromAMisleadingWarmStart) {
  const Timer reversed = [](const Point& point) { return 1 / get_time(point).value_or(100); };
  EXPECT_LT(mean_best({.budget = 80, .warm_start = make_warm_start(everything, reversed)}), 1.05);
}

TEST_F(ModelSearch, IgnoresAWarmStartFromAnotherSpace) {
  const WarmStart foreign = {{{{"other", {1.0}}}, 5}, {{{"a", {1000.0}}}, 5}};
  EXPECT_EQ(run_search(space, {.budget = 20, .warm_start = foreign}, get_time),
            run_search(space, {.budget = 20}, get_time));
}

TEST_F(ModelSearch, UsesAFeatureThatExplainsWhatTheParametersDoNot) {
  const auto scrambled = [](const Point& point) {
    return static_cast<double>((point[0] * 7919 + point[1] * 104729 + point[3] * 613) % 1009);
  };
  const Timer timer = [&](const Point& point) { return 1 + std::fabs(scrambled(point) - 400); };
  const FeatureFunction features = [&](const Point& point) {
    return Features{{scrambled(point), 3, NAN}};
  };
  double with = 0;
  double without = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    with += best_among(
        run_search(space, {.budget = 40, .seed = seed, .features = features}, timer, 1), timer);
    without += best_among(run_search(space, {.budget = 40, .seed = seed}, timer, 1), timer);
  }
  EXPECT_LT(with, without / 2);
}

TEST_F(ModelSearch, StartsWhereMeritsPointAndLeavesWhenResultsDisagree) {
  const Space line = uniform_space("ab", "range(1, 31)", {});
  const auto height = [](const Point& point) { return (point[0] + point[1]) / 29.0 - 1; };
  const FeatureFunction features = [&](const Point& point) {
    return Features{.monotonic_features = {2 * height(point)}};
  };
  const auto mean_best = [&](const Timer& timer, std::size_t budget, const FeatureFunction& given) {
    double sum = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const SearchOptions options{"model", budget, seed, false, false, 1, given};
      sum += best_among(run_search(line, options, timer, 1), timer);
    }
    return sum / seeds;
  };
  const Timer is_close = [&](const Point& point) { return 2 - height(point); };
  const Timer disagrees = [&](const Point& point) { return 2 + height(point); };
  EXPECT_LT(mean_best(is_close, 3, features), mean_best(is_close, 3, {}) - 0.2);
  EXPECT_LT(mean_best(disagrees, 25, features), 1.05);
}

TEST_F(ModelSearch, BeatsRandomSearchOnASpaceTooLargeToList) {
  const Space vast = uniform_space("abcdef", "range(1, 101)", {"a % b == 0", "c + d == 90"});
  const Timer timer = [](const Point& point) {
    double time = 1;
    for (const std::uint32_t index : point) time += std::fabs(std::log((index + 1) / 45.0));
    return time;
  };
  EXPECT_LT(best_among(run_search(vast, {"model", 100}, timer), timer),
            best_among(run_search(vast, {"random", 1000}, timer), timer));
}

}  // namespace
}  // namespace cutune::test
