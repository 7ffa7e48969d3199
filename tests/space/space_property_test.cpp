#include <fmt/format.h>

#include "space/make_space.h"
#include "space/oracle.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

struct BruteForce {
  std::vector<Point> valid;
  bool raises = false;
  bool overflows = false;
};

void try_point(const Scope& scope, const std::vector<Expression>& constraints, const Point& point,
               BruteForce& result) {
  bool raised = false;
  for (const Expression& constraint : constraints) {
    try {
      if (!constraint.holds(scope)) return;
    } catch (const InputError& error) {
      raised = true;
      result.overflows |= contains(error.what(), "64-bit");
    }
  }
  result.raises |= raised;
  if (!raised) result.valid.push_back(point);
}

BruteForce brute_force(const Space& space, const std::vector<Expression>& constraints) {
  BruteForce result;
  Point point(space.parameters().size());
  for (int number = 0; number < space.cartesian(); ++number) {
    std::size_t rest = number;
    for (std::size_t k = point.size(); k-- > 0; rest /= space.parameters()[k].values.size()) {
      point[k] = rest % space.parameters()[k].values.size();
    }
    try_point(space.values_at(point), constraints, point, result);
  }
  return result;
}

void add_conjuncts(const Tree& tree, std::vector<Expression>& conjuncts) {
  if (tree.symbol != "and") {
    conjuncts.emplace_back(print(tree), "test");
    return;
  }
  for (const Tree& operand : tree.operands) add_conjuncts(operand, conjuncts);
}

void expect_to_match(const Space& space, const BruteForce& expected, std::mt19937_64& random) {
  if (expected.raises) {
    EXPECT_THROW(space.count(), InputError);
    EXPECT_THROW(space.list(100'000), InputError);
    return;
  }
  EXPECT_EQ(space.count(), expected.valid.size());
  EXPECT_EQ(space.list(expected.valid.size()), expected.valid);
  const std::optional<Point> drawn = space.sample(random);
  EXPECT_EQ(drawn.has_value(), !expected.valid.empty());
  if (!drawn) return;
  EXPECT_TRUE(std::ranges::binary_search(expected.valid, *drawn));
  EXPECT_FALSE(space.list(expected.valid.size() - 1));
}

void check_random_spaces(const std::vector<std::string>& domains, const std::string& first_domain,
                         int rounds) {
  std::mt19937_64 random(3);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Parameter> parameters = {parameter("a", first_domain)};
    for (const char* name : {"b", "i"})
      parameters.push_back(parameter(name, domains[random() % domains.size()]));
    std::swap(parameters[0], parameters[random() % parameters.size()]);
    std::vector<std::string> texts;
    std::vector<Expression> conjuncts;
    for (int k = 0; k <= round % 3; ++k) {
      const Tree tree = round % 2 == 0
                            ? random_tree(3, random)
                            : Tree{"<=", {random_tree(2, random), random_tree(1, random)}};
      texts.push_back(print(tree));
      add_conjuncts(tree, conjuncts);
    }
    SCOPED_TRACE(fmt::format("round {}: {}", round, fmt::join(texts, "; ")));
    const Space space = make_space(parameters, texts);
    const BruteForce expected = brute_force(space, conjuncts);
    // Bounds may rightly reject a point at which 64 bits overflow.
    if (!expected.overflows) expect_to_match(space, expected, random);
  }
}

TEST(RandomSpaces, CountListAndSampleAsBruteForceDoes) {
  check_random_spaces({"[3]", "[0, 1]", "range(-3, 4)", "range(1, 8)", "[4, 1, 2.5, -1, 9, 2]"},
                      "[1, 2, 4, 8, 3, 5]", 400);
}

TEST(RandomSpaces, WithALongRangeLoseNoPointToBisection) {
  check_random_spaces({"[3]", "[2, 5]"}, "range(-30, 100)", 100);
  check_random_spaces({"[3]", "[2, 5]"}, "range(130, 0, -1)", 100);
}

}  // namespace
}  // namespace cutune::test
