#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "core/encoding.h"
#include "core/statistics.h"
#include "support/expect.h"
#include "tuning/verification/size_selection.h"

namespace cutune::test {
namespace {

TEST(Statistics, TheIntervalOfAMedianHoldsTheTrueOneNineteenTimesInTwenty) {
  constexpr int repeats = 4000;
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> times(0, 0.05);
  for (const int count : {2, 3, 5, 6, 8, 17, 30}) {
    int held = 0;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      std::vector<double> samples(count);
      std::ranges::generate(samples, [&] { return times(random); });
      const Estimate median = compute_median(samples);
      held += median.low <= 1 && 1 <= median.high;
    }
    EXPECT_GT(held, 0.935 * repeats) << count;
    EXPECT_LT(held, repeats) << count;
  }
}

TEST(Statistics, OneSlowSampleMovesNeitherTheMedianNorItsInterval) {
  const Estimate median = compute_median({10, 11, 12, 13, 14, 15, 16, 17, 1000});
  EXPECT_EQ(median.value, 14);
  EXPECT_EQ(median.low, 11);
  EXPECT_EQ(median.high, 17);
}

TEST(Statistics, ARatioCarriesTheUncertaintyOfBothSides) {
  const Estimate ratio =
      compute_ratio({200, 200 / 1.03, 200 * 1.03}, {100, 100 / 1.04, 100 * 1.04});
  EXPECT_EQ(ratio.value, 2);
  EXPECT_NEAR(ratio.high, 2.1, 0.001);
  EXPECT_NEAR(ratio.low, 2 / 1.05, 0.001);
}

TEST(Encoding, NumbersSurviveTheRoundTripThroughEveryType) {
  for (int type = static_cast<int>(Scalar::i8); type <= static_cast<int>(Scalar::f64); ++type) {
    const auto scalar = static_cast<Scalar>(type);
    const Value value = is_floating(scalar)
                            ? Value{-2.75}
                            : Value{std::int64_t{is_signed_integer(scalar) ? -128 : 255}};
    const std::string bytes = encode(value, scalar, "x");
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), bytes.size());
    EXPECT_EQ(decode(bits, scalar), value) << type;
  }
  EXPECT_EQ(encode({1.0}, Scalar::f16, "x"), std::string("\x00\x3c", 2));
  EXPECT_EQ(encode({1.0}, Scalar::bf16, "x"), "\x80\x3f");
  EXPECT_TRUE(contains(get_error_message([] { encode({1e5}, Scalar::f16, "x"); }), "does not fit"));
  EXPECT_TRUE(contains(get_error_message([] { encode({std::int64_t{128}}, Scalar::i8, "x"); }),
                       "does not fit"));
}

TEST(RaggedSize, IsALittleSmallerAndHasNoDivisor) {
  for (std::int64_t size = 17; size < 100'000; size += 1 + size / 50) {
    const std::int64_t prime_size = tuning::find_prime_below(size);
    EXPECT_LT(prime_size, size);
    EXPECT_GT(prime_size, size / 2);
    for (std::int64_t divisor = 2; divisor < prime_size; ++divisor)
      ASSERT_NE(prime_size % divisor, 0) << size;
  }
}

}  // namespace
}  // namespace cutune::test
