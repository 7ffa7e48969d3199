#include "space/make_space.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

using Points = std::vector<Point>;

TEST(Space, ListsItsPointsWithTheLastParameterChangingFastest) {
  const Space space = uniform_space("abc", "[1, 2]", {"a <= c"});
  EXPECT_EQ(space.cartesian(), 8);
  EXPECT_EQ(space.list(6),
            (Points{{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}}));
}

TEST(Space, ContainsOnlyPointsAtWhichEveryConstraintHolds) {
  const Space space = uniform_space("ab", "range(4)", {"a % b == 0", "a > 1"});
  EXPECT_TRUE(space.contains({2, 2}));
  EXPECT_FALSE(space.contains({3, 2}));
  EXPECT_FALSE(space.contains({1, 1}));
  EXPECT_FALSE(space.contains({2, 0}));
}

TEST(Space, WithNoParametersHasOneEmptyPoint) {
  const Space space = make_space({}, {"1 < 2"});
  std::mt19937_64 random(0);
  EXPECT_EQ(space.count(), 1U);
  EXPECT_EQ(space.list(1), Points(1));
  EXPECT_EQ(space.list(0), std::nullopt);
  EXPECT_EQ(space.sample(random), Point());
}

TEST(Space, IsEmptiedByAFalseConstraintOnConstants) {
  EXPECT_EQ(make_space({parameter("a", "[1, 2]")}, {"n > 5"}, {{"n", {2.0}}}).count(), 0U);
}

TEST(Space, LetsAParameterHideAConstant) {
  EXPECT_EQ(make_space({parameter("a", "[1, 2]")}, {"a == 2"}, {{"a", {2.0}}}).count(), 1U);
}

TEST(Space, ConstrainsStringsAndLists) {
  const Space space =
      make_space({parameter("T", "['half', 'float']"), parameter("shape", "[(1, 2), (2, 2)]")},
                 {"T == 'half' or shape[0] in [2, 3]"});
  EXPECT_EQ(space.list(9), (Points{{0, 0}, {0, 1}, {1, 1}}));
  EXPECT_EQ(to_text(space.values_at({1, 1}).at("T")), "float");
}

TEST(Space, RejectsAnUnknownNameAtOnce) {
  EXPECT_TRUE(
      contains(get_error_message([] { make_space({parameter("TILE", "[1]")}, {"1 or TILES"}); }),
               "Did you mean 'TILE'?"));
}

TEST(Space, RejectsAParameterWithNoValues) {
  EXPECT_TRUE(
      contains(get_error_message([] { uniform_space("a", "[]", {}); }), "'a' has no values"));
}

TEST(Space, IgnoresAFailureAtAPointThatAnotherConstraintRejects) {
  EXPECT_EQ(uniform_space("ab", "range(3)", {"a % b == 0", "b != 0"}).count(), 5U);
  EXPECT_EQ(uniform_space("ab", "range(3)", {"b != 0", "a % b == 0"}).count(), 5U);
  EXPECT_EQ(uniform_space("ab", "range(3)", {"1 / a", "a * b > 0"}).count(), 4U);
  EXPECT_EQ(uniform_space("ab", "range(3)", {"1 / a", "b > 5"}).count(), 0U);
}

TEST(Space, ReportsAFailureAtAPointThatAllOthersAccept) {
  const Space space = uniform_space("ab", "range(3)", {"a % b == 0", "a == 2"});
  std::mt19937_64 random(0);
  EXPECT_TRUE(contains(get_error_message([&] { space.count(); }), "where a = 2, b = 0"));
  EXPECT_TRUE(contains(get_error_message([&] { space.sample(random); }), "Division by zero"));
}

TEST(Space, CountsIndependentGroupsWithoutVisitingTheirProduct) {
  const Space space = uniform_space("abcdef", "range(100)", {"a < b and c < d", "e != f"});
  EXPECT_EQ(space.count(), 4950ULL * 4950 * 9900);
  EXPECT_FALSE(space.list(1'000'000));
}

TEST(Space, HasNoCountPastSixtyFourBits) {
  EXPECT_FALSE(uniform_space("abcdefg", "range(1000)", {}).count());
}

TEST(Space, FindsTheFewPointsOfAProductAmongATrillion) {
  // Twelve factors of two go into four places in 455 ways, 40 of which put ten or more in one.
  EXPECT_EQ(uniform_space("abcd", "range(1, 1001)", {"a * b * c * d == 4096"}).count(), 415U);
}

TEST(Space, GivesUpOnAConstraintThatNothingMeetsAndBoundsCannotRefute) {
  const Space space = uniform_space("ab", "range(1000)", {"len(range(10**5 + a + b)) == 0"});
  std::mt19937_64 random(0);
  EXPECT_FALSE(space.list(10));
  EXPECT_FALSE(space.sample(random));
}

void expect_valid_spread_samples(std::string_view letters, const std::string& values,
                                 const std::vector<std::string>& constraints) {
  const Space space = uniform_space(letters, values, constraints);
  EXPECT_FALSE(space.list(10'000));
  std::mt19937_64 random(0);
  std::set<Point> points;
  std::vector<std::set<std::uint32_t>> seen(letters.size());
  for (int draw = 0; draw < 50; ++draw) {
    const Point point = space.sample(random).value_or(Point());
    ASSERT_TRUE(!point.empty() && meets(space, point, constraints));
    points.insert(point);
    for (std::size_t k = 0; k < point.size(); ++k) seen[k].insert(point[k]);
  }
  EXPECT_GE(points.size(), 48U);
  for (const auto& indices : seen) EXPECT_GE(indices.size(), 4U);
}

TEST(HugeSpace, IsSampledUnderAProductLimit) {
  expect_valid_spread_samples("abcdefghijkl", "range(1, 11)", {"a*b*c*d*e*f*g*h*i*j*k*l <= 4096"});
}

TEST(HugeSpace, IsSampledUnderAChainOfDivisibility) {
  expect_valid_spread_samples("abcd", "range(1, 5001)", {"a % b == 0", "b % c == 0", "c % d == 0"});
}

TEST(HugeSpace, IsSampledWhenItsCombinationsPassSixtyFourBits) {
  expect_valid_spread_samples("abcdefgh", "range(1, 1001)", {"a*b*c*d*e*f*g*h <= 100000"});
}

}  // namespace
}  // namespace cutune::test
