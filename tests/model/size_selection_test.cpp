#include "tuning/verification/size_selection.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace cutune::tuning {
namespace {

TEST(SizeSelection, FindsExactlyTheMultipleThatEachSizeNeeds) {
  std::mt19937 random(1);
  const auto draw = [&](std::initializer_list<std::int64_t> values) {
    return values.begin()[random() % values.size()];
  };
  for (int i = 0; i < 200; ++i) {
    const Sizes required{{"k", draw({1, 4, 3, 96, 128})}, {"m", draw({1, 2, 16})}};
    const Sizes sizes{{"k", required.at("k") * draw({64, 100, 1 << 17})},
                      {"m", required.at("m") * draw({1024, 6000})}};
    int attempt_count = 0;
    const Sizes found = find_required_multiples(sizes, [&](const Sizes& multiples) {
      ++attempt_count;
      return std::ranges::all_of(scale_sizes(sizes, multiples, 1), [&](const auto& entry) {
        return std::get<std::int64_t>(entry.second.data) % required.at(entry.first) == 0;
      });
    });
    ASSERT_EQ(found, required) << sizes.at("k") << " " << sizes.at("m");
    EXPECT_LE(attempt_count, 16);
  }
}

TEST(SizeSelection, ASizeThatCannotChangeStaysAsItIs) {
  const Sizes sizes{{"bins", 256}, {"n", 4096}};
  const Sizes multiples = find_required_multiples(
      sizes, [&](const Sizes& tried) { return !scale_sizes(sizes, tried, 1).contains("bins"); });
  EXPECT_EQ(scale_sizes(sizes, multiples, 1), (Scope{{"n", {std::int64_t{4001}}}}));
}

}  // namespace
}  // namespace cutune::tuning
