#include "device/api/stress_inputs.h"

#include <gtest/gtest.h>

namespace cutune::device {
namespace {

constexpr BufferUse input{.is_read = true};
constexpr BufferUse in_place{.is_read = true, .written_bytes = 4};

Buffer make_buffer(Fill fill, std::int64_t count = 1 << 20) {
  return {.name = "x", .element_size = 4, .fields = {{}}, .count = count, .fill = std::move(fill)};
}

TEST(StressInputs, VaryABufferOnlyAsFarAsItsJobAllows) {
  const auto classify = [](const Buffer& buffer, BufferUse use) {
    return classify_domain({buffer}, 0, use);
  };
  const Fill zero{Fill::Kind::constant, {{0.0}}};
  EXPECT_EQ(classify(make_buffer({}), in_place), InputDomain::arbitrary);
  EXPECT_EQ(classify(make_buffer({}), {.written_bytes = 4}), InputDomain::fixed);
  EXPECT_EQ(classify(make_buffer({Fill::Kind::random, {{1.0}, {2.0}}}), input),
            InputDomain::bounded);
  EXPECT_EQ(classify(make_buffer({Fill::Kind::file}), input), InputDomain::given);
  EXPECT_EQ(classify(make_buffer(zero), input), InputDomain::given);
  EXPECT_EQ(classify(make_buffer(zero), in_place), InputDomain::fixed);
  EXPECT_EQ(classify(make_buffer(zero, 1), input), InputDomain::fixed);

  Buffer texture = make_buffer({});
  texture.texture.emplace();
  EXPECT_EQ(classify_domain({make_buffer({}), texture}, 0, input), InputDomain::fixed);
}

TEST(StressInputs, IntegerRangesFitTheirTypes) {
  const auto get_bounds = [](Scalar scalar, int bit_count) {
    const IntegerRange range =
        get_integer_range(make_buffer({}), InputDomain::arbitrary, scalar, bit_count).value();
    return std::pair<std::int64_t, std::int64_t>(range.low, range.low + range.max_offset);
  };
  using Bounds = std::pair<std::int64_t, std::int64_t>;
  EXPECT_EQ(get_bounds(Scalar::i8, full_range), Bounds(-128, 127));
  EXPECT_EQ(get_bounds(Scalar::i8, 31), Bounds(0, 127));
  EXPECT_EQ(get_bounds(Scalar::u8, full_range), Bounds(0, 255));
  EXPECT_EQ(get_bounds(Scalar::i32, 10), Bounds(0, 1023));
  EXPECT_EQ(get_bounds(Scalar::i64, full_range), Bounds(INT64_MIN, INT64_MAX));
  EXPECT_FALSE(get_integer_range(make_buffer({}), InputDomain::arbitrary, Scalar::i32, 0));
}

}  // namespace
}  // namespace cutune::device
