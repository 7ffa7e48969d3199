#include <cmath>
#include <cstring>

#include "device/api/host_fill.h"
#include "device/api/is_close.h"
#include "device/api/sampling.h"
#include "device/api/tolerance.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

bool agrees_by_default(double actual, double expected, double typical,
                       Scalar scalar = Scalar::f32) {
  const Tolerance tolerance = default_tolerance(scalar, typical, 1, IntegerInputOutput::inexact);
  return is_close(actual, expected, tolerance.relative, tolerance.absolute);
}

TEST(Agreement, NanAndInfinityAgreeOnlyWithThemselves) {
  EXPECT_TRUE(is_close(NAN, NAN, 0, 0));
  EXPECT_TRUE(is_close(INFINITY, INFINITY, 0, 0));
  EXPECT_FALSE(is_close(NAN, 1, 1, 1));
  EXPECT_FALSE(is_close(1, NAN, 1, 1));
  EXPECT_FALSE(is_close(1, INFINITY, 1, 1));
  EXPECT_FALSE(is_close(-INFINITY, INFINITY, 1, 1));
}

TEST(Agreement, TheToleranceFollowsTheSizeAndTypeOfTheValues) {
  EXPECT_TRUE(agrees_by_default(-1000.001, -1000, 1000));
  EXPECT_FALSE(agrees_by_default(-1001, -1000, 1000));
  EXPECT_FALSE(agrees_by_default(0, 1e-6, 1e-6));
  EXPECT_TRUE(agrees_by_default(0, 1e-6, 1));
  EXPECT_FALSE(agrees_by_default(1 + 1e-7, 1, 1, Scalar::f64));
  EXPECT_FALSE(agrees_by_default(1e9 + 1, 1e9, 1e9, Scalar::i32));
}

TEST(Agreement, AFewHugeOutputsDoNotLoosenTheCheckOfTheRest) {
  EXPECT_EQ(compute_lower_quartile_magnitude({1e9, -2, 2, 0, 0, 0, NAN, INFINITY, 3}), 2);
}

TEST(Agreement, OnlyAnExactSumEarnsTheLoosestTolerance) {
  EXPECT_EQ(classify_integer_input_output({4096, -3}), IntegerInputOutput::exact_sum);
  EXPECT_EQ(classify_integer_input_output({1, -1}), IntegerInputOutput::selection);
  EXPECT_EQ(classify_integer_input_output({4096.5}), IntegerInputOutput::inexact);
  EXPECT_EQ(classify_integer_input_output({0x1p25}), IntegerInputOutput::inexact);
  EXPECT_EQ(classify_integer_input_output({NAN}), IntegerInputOutput::inexact);
  const auto relative = [](IntegerInputOutput whole) {
    return default_tolerance(Scalar::f32, 1, 0x1p24, whole).relative;
  };
  EXPECT_LT(relative(IntegerInputOutput::selection), relative(IntegerInputOutput::inexact));
  EXPECT_LT(relative(IntegerInputOutput::inexact), relative(IntegerInputOutput::exact_sum));
}

TEST(Sampling, NoColdLaunchSharesACopyAndCopiesNeverTakeMoreThanHalfTheFreeMemory) {
  constexpr std::int64_t l2 = 50 << 20;
  for (std::int64_t set = 1; set < 1LL << 37; set *= 3) {
    for (const std::int64_t free : {0LL, 1LL << 30, 1LL << 36}) {
      const int copies = rotation_copies(set, l2, free);
      EXPECT_LE((copies - 1) * set, free / 2);
      for (const double launch_us : {0.5, 70.0, 1e6}) {
        const SamplePlan plan =
            plan_cold_sample({compute_launch_count(launch_us, 300)}, copies, set, l2);
        EXPECT_GE(plan.timed, 1);
        EXPECT_LE(plan.lead_in + plan.timed, copies);
        EXPECT_EQ(plan.lead_in > 0, copies > 1);
      }
    }
  }
}

TEST(HostFill, AnExpressionCountsTheNumbersOfAStructAndLeavesItsPaddingZero) {
  struct Element {
    std::int16_t small;
    std::int16_t padding;
    float real;
  };
  const Buffer buffer{.element_size = 8, .fields = {{"", 0, Scalar::i16}, {"", 4, Scalar::f32}}};
  std::vector<Element> elements(100'000, {1, 1, 1});
  make_on_host({.kind = Fill::Kind::expression, .text = "i % m / 2"}, buffer,
               {{"m", {std::int64_t{1000}}}}, 10,
               {reinterpret_cast<char*>(elements.data()), 8 * elements.size()});
  for (int index = 0; index < std::ssize(elements); ++index) {
    const int i = 2 * (index + 10);
    ASSERT_EQ(elements[index].small, i % 1000 / 2);
    ASSERT_EQ(elements[index].padding, 0);
    ASSERT_EQ(elements[index].real, (i + 1) % 1000 / 2.0);
  }
}

}  // namespace
}  // namespace cutune::test
