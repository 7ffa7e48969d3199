#include "search/strategy.h"

#include "search/run_search.h"
#include "space/make_space.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

class EveryStrategy : public testing::TestWithParam<std::string> {
 protected:
  Space space = uniform_space("ab", "range(10)", {"a < b"});
};

TEST_P(EveryStrategy, KnowsItsName) {
  EXPECT_EQ(select_strategy(space, {GetParam()})->name(), GetParam());
}

TEST_P(EveryStrategy, ProposesEachValidPointOnceAndThenEnds) {
  for (const std::optional<std::size_t> budget : {std::optional<std::size_t>(), {1000}}) {
    std::vector<Point> points =
        run_search(space, {.strategy = GetParam(), .budget = budget, .until_stopped = true});
    std::ranges::sort(points);
    EXPECT_EQ(points, space.list(1000));
  }
}

TEST_P(EveryStrategy, SpendsItsBudgetExactly) {
  for (const std::size_t budget : {0, 1, 20, 45}) {
    const std::vector<Point> points = run_search(space, {GetParam(), budget});
    EXPECT_EQ(points.size(), budget);
    EXPECT_EQ(count_distinct(points), budget);
  }
}

TEST_P(EveryStrategy, RepeatsItselfForOneSeed) {
  EXPECT_EQ(run_search(space, {GetParam(), 20, 5}), run_search(space, {GetParam(), 20, 5}));
}

TEST_P(EveryStrategy, HandlesAnEmptySpaceAndOneWithNoParameters) {
  EXPECT_TRUE(run_search(uniform_space("a", "[1, 2]", {"a > 2"}), {GetParam()}).empty());
  EXPECT_EQ(run_search(make_space({}, {}), {GetParam()}).size(), 1U);
}

TEST_P(EveryStrategy, ProposesNothingTwiceWhileNoResultComes) {
  const auto strategy = select_strategy(space, {GetParam()});
  const std::vector<Point> points = strategy->ask(1000);
  EXPECT_EQ(points.size(), 45U);
  EXPECT_EQ(count_distinct(points), 45U);
  EXPECT_TRUE(strategy->is_finished());
}

TEST_P(EveryStrategy, SkipsAPointThatItWasToldOfAtNoCostToItsBudget) {
  const Point baseline = {0, 1};
  const Point against_the_constraint = {1, 0};
  const auto strategy = select_strategy(space, {GetParam(), 44});
  strategy->tell(baseline, 5);
  strategy->tell(against_the_constraint, std::nullopt);
  const std::vector<Point> points = strategy->ask(1000);
  EXPECT_EQ(count_distinct(points), 44U);
  EXPECT_EQ(std::ranges::count(points, baseline), 0);
}

TEST_P(EveryStrategy, SpendsItsBudgetWhenEverythingFails) {
  const Timer fails = [](const Point& /*point*/) { return std::nullopt; };
  EXPECT_EQ(count_distinct(run_search(space, {GetParam(), 30}, fails)), 30U);
}

TEST_P(EveryStrategy, LearnsOnlyIfItHasAModel) {
  EXPECT_EQ(select_strategy(space, {GetParam()})->learns(), GetParam() == "model");
}

INSTANTIATE_TEST_SUITE_P(Search, EveryStrategy, testing::ValuesIn(strategy_names()),
                         [](const auto& test) { return test.param; });

std::string select_default(const std::string& values, const SearchOptions& options) {
  return select_strategy(uniform_space("a", values, {}), options)->name();
}

TEST(DefaultStrategy, IsExhaustiveUpToTwoThousandFastPointsOrTwoHundredSlowOnes) {
  EXPECT_EQ(select_default("range(2000)", {}), "exhaustive");
  EXPECT_EQ(select_default("range(2001)", {}), "model");
  EXPECT_EQ(select_default("range(200)", {.slow_evaluations = true}), "exhaustive");
  EXPECT_EQ(select_default("range(201)", {.slow_evaluations = true}), "model");
}

TEST(DefaultStrategy, IsExhaustiveOnlyWhereTheBudgetCoversTheSpace) {
  EXPECT_EQ(select_default("range(3000)", {.budget = 3000}), "exhaustive");
  EXPECT_EQ(select_default("range(3000)", {.budget = 2999}), "model");
}

TEST(RandomStrategy, IsUniformOverValidPoints) {
  const Space space = uniform_space("ab", "range(4)", {"a <= b"});
  std::map<Point, int> counts;
  for (std::uint64_t seed = 0; seed < 2000; ++seed)
    ++counts[run_search(space, {"random", 1, seed})[0]];
  ASSERT_EQ(counts.size(), 10U);
  for (const auto& entry : counts) EXPECT_NEAR(entry.second, 200, 50);
}

class SamplingStrategy : public testing::TestWithParam<std::string> {};

TEST_P(SamplingStrategy, SpendsItsBudgetOnASpaceTooLargeToList) {
  const std::vector<std::string> constraints = {"a * b <= 5000", "c % d == 0"};
  const Space space = uniform_space("abcd", "range(1, 1001)", constraints);
  const std::vector<Point> points = run_search(space, {GetParam(), 50});
  EXPECT_EQ(count_distinct(points), 50U);
  for (const Point& point : points) EXPECT_TRUE(meets(space, point, constraints));
  EXPECT_EQ(points, run_search(space, {GetParam(), 50}));
  EXPECT_NE(points, run_search(space, {GetParam(), 50, 1}));
}

TEST_P(SamplingStrategy, EndsWhenItCanNeitherListNorFindAPoint) {
  const Space space = uniform_space("ab", "range(1000)", {"len(range(10**5 + a + b)) == 0"});
  EXPECT_TRUE(run_search(space, {GetParam()}).empty());
}

INSTANTIATE_TEST_SUITE_P(Search, SamplingStrategy, testing::Values("random", "model"),
                         [](const auto& test) { return test.param; });

TEST(ExhaustiveStrategy, GoesInOrderUnlessItMayBeCutOff) {
  const Space space = uniform_space("a", "range(50)", {});
  EXPECT_TRUE(std::ranges::is_sorted(run_search(space, {})));
  EXPECT_FALSE(std::ranges::is_sorted(run_search(space, {.until_stopped = true})));
}

TEST(ExhaustiveStrategy, RejectsASpaceTooLargeToListAndSaysWhatToDo) {
  const Space space = uniform_space("abcd", "range(1000)", {});
  const std::string message = get_error_message([&] { select_strategy(space, {"exhaustive"}); });
  EXPECT_TRUE(contains(message, "1000000"));
  EXPECT_TRUE(contains(message, "--strategy model"));
}

TEST(UnknownStrategy, IsRejectedWithASuggestion) {
  EXPECT_TRUE(contains(get_error_message([] { select_strategy(make_space({}, {}), {"randon"}); }),
                       "Did you mean 'random'?"));
}

}  // namespace
}  // namespace cutune::test
