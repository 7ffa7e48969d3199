#include "device/api/hazard_report.h"
#include "support/expect.h"

namespace cutune::device {
namespace {

Concurrency compare(const AccessStamp& first, const AccessStamp& second) {
  return find_concurrency(AccessStamp::unpack(first.pack()), AccessStamp::unpack(second.pack()));
}

TEST(AccessStamp, OnlyABarrierOfTheRightScopeOrdersTwoThreads) {
  const AccessStamp own{.block = 5, .block_barrier_count = 3, .thread = 1};
  EXPECT_EQ(compare(own, own), Concurrency::none);
  EXPECT_EQ(compare(own, {5, 3, 0, 31, 0}), Concurrency::within_warp);
  EXPECT_EQ(compare(own, {5, 3, 0, 31, 1}), Concurrency::none);
  EXPECT_EQ(compare(own, {5, 3, 0, 1023, 1}), Concurrency::between_warps);
  EXPECT_EQ(compare(own, {5, 3, 1, 1023, 0}), Concurrency::none);
  EXPECT_EQ(compare(own, {5, 4, 0, 1023, 0}), Concurrency::none);
  EXPECT_EQ(compare(own, {6, 4, 0, 1, 0}), Concurrency::between_blocks);
}

TEST(AccessStamp, ACountAtItsMaximumReportsNoRace) {
  constexpr unsigned max_count = AccessStamp::max_block_barrier_count;
  EXPECT_EQ(compare({0, max_count, 0, 0, 0}, {0, max_count, 0, 64, 0}), Concurrency::none);
  EXPECT_EQ(compare({0, 1, 0, 0, 1023}, {0, 1, 0, 1, 1023}), Concurrency::none);
}

TEST(AccessStamp, TheReversedOrderKeepsTheLatestPhaseAndItsLowestThread) {
  const auto reverse = [](const AccessStamp& it) { return it.pack() ^ AccessStamp::reversal_mask; };
  EXPECT_GT(reverse({0, 2, 0, 900, 0}), reverse({0, 1, 0, 3, 0}));
  EXPECT_GT(reverse({0, 2, 0, 3, 0}), reverse({0, 2, 0, 900, 9}));
  EXPECT_GT(reverse({0, 1, 0, 3, 0}), reverse({1, 2, 0, 3, 0}));
}

TEST(HazardReport, ABaselinesHazardExcusesOnlyItsCounterpart) {
  const InstrumentedCode code{.code_hash = "a", .site_targets = {"", "tile", "tile", "sums"}};
  const InstrumentedCode variant{.code_hash = "b", .site_targets = {"", "other"}};
  const HazardReport baseline{
      &code, {{Hazard::uninitialized_read, 1}, {Hazard::shared_race_within_warp, 1}}};
  const auto is_new = [&](const InstrumentedCode& own, Hazard kind, std::size_t site) {
    return find_new_hazard({&own, {{kind, site}}}, baseline).has_value();
  };
  EXPECT_FALSE(is_new(code, Hazard::uninitialized_read, 1));
  EXPECT_TRUE(is_new(code, Hazard::uninitialized_read, 2));
  EXPECT_FALSE(is_new(code, Hazard::shared_race_within_warp, 2));
  EXPECT_TRUE(is_new(code, Hazard::shared_race_within_warp, 3));
  EXPECT_TRUE(is_new(code, Hazard::shared_race_between_warps, 1));
  EXPECT_FALSE(is_new(variant, Hazard::uninitialized_read, 1));
  EXPECT_TRUE(is_new(variant, Hazard::variable_overrun, 1));
}

TEST(HazardReport, NamesTheRaceRatherThanTheReadThatWonIt) {
  const InstrumentedCode code{.site_targets = {"", "tile"}};
  const HazardExample example = HazardExample::unpack(HazardExample{12, 64, 3, false}.pack());
  const auto hazard = find_new_hazard(
      {&code, {{Hazard::uninitialized_read, 1}, {Hazard::shared_race_between_warps, 1, example}}},
      {&code});
  EXPECT_TRUE(test::contains(describe_hazard(hazard.value(), code, {}),
                             "threads 3 and 64 write and read byte 12 of 'tile'"));
}

}  // namespace
}  // namespace cutune::device
