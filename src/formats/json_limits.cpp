#include "formats/json_limits.h"

#include <bit>
#include <string>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t max_value_bytes = 16 << 20;
constexpr std::size_t max_containers = 15'000'000;
constexpr std::size_t max_items = 5'000'000;
constexpr std::size_t max_keys = 1024;
constexpr std::size_t max_results = 50'000;
/// The depth of a report's results and a T4 file's records. A cache has one key per record there.
constexpr std::size_t depth_of_main_list = 2;

template <char... Expected>
std::uint64_t find_byte_mask(const char* block) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t at = 0; at < JsonLimits::block_bytes; at += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block + at));
    const std::uint64_t found =
        _mm_movemask_epi8((_mm_cmpeq_epi8(bytes, _mm_set1_epi8(Expected)) | ...));
    mask |= found << at;
  }
#else
  for (std::size_t at = 0; at < JsonLimits::block_bytes; ++at)
    mask |= std::uint64_t{((block[at] == Expected) || ...)} << at;
#endif
  return mask;
}

}  // namespace

void check_result_count(std::size_t count) {
  if (count > max_results) throw InputError("It has more than {} results.", max_results);
}

void JsonLimits::check(std::string_view piece) {
  for (; piece.size() >= block_bytes; piece.remove_prefix(block_bytes)) check_block(piece.data());
  if (!piece.empty()) check_block(std::string(piece).append(block_bytes, ' ').data());
  if (is_malformed_) return;
  check_items();
  if (bytes_in_value_ > max_value_bytes)
    throw InputError("One value in it is longer than {} MiB.", max_value_bytes >> 20);
}

void JsonLimits::check_block(const char* block) {
  const ByteMask outside = ~find_string_mask(block);
  ByteMask commas = find_byte_mask<','>(block) & outside;
  ByteMask brackets = find_byte_mask<'[', ']', '{', '}'>(block) & outside;
  bytes_in_value_ = (commas | brackets) == 0 ? bytes_in_value_ + block_bytes : 0;
  for (; brackets != 0 && !is_malformed_; brackets &= brackets - 1) {
    const ByteMask before = ~brackets & (brackets - 1);
    count_commas(commas & before);
    commas &= ~before;
    const char bracket = block[std::countr_zero(brackets)];
    if (bracket == '[' || bracket == '{') {
      open(bracket == '[' ? ']' : '}');
    } else {
      close(bracket);
    }
  }
  count_commas(commas);
}

/// A backslash that is escaped escapes nothing.
JsonLimits::ByteMask JsonLimits::escaped_by(ByteMask backslashes) {
  ByteMask escaped = std::exchange(starts_escaped_, false);
  backslashes &= ~escaped;
  while (backslashes != 0) {
    const ByteMask first = backslashes & -backslashes;
    escaped |= first << 1;
    starts_escaped_ = first << 1 == 0;
    backslashes &= ~(first | first << 1);
  }
  return escaped;
}

/// A byte is in a string if the quote count up to that byte is odd.
JsonLimits::ByteMask JsonLimits::find_string_mask(const char* block) {
  ByteMask odd = find_byte_mask<'"'>(block) & ~escaped_by(find_byte_mask<'\\'>(block));
  odd ^= starts_in_string_;
#pragma GCC unroll 6
  for (std::size_t reach = 1; reach < block_bytes; reach *= 2) odd ^= odd << reach;
  starts_in_string_ = odd >> (block_bytes - 1);
  return odd;
}

void JsonLimits::count_commas(ByteMask commas) {
  const std::size_t count = std::popcount(commas);
  open_[depth_].commas += count;
  values_ += count;
}

void JsonLimits::open(char closer) {
  if (depth_ == max_nesting_depth)
    throw InputError("It is nested more than {} levels deep.", max_nesting_depth);
  if (++containers_ > max_containers)
    throw InputError("It has more than {} lists and objects.", max_containers);
  // The main list of a large file may never be the innermost container at the end of a chunk.
  check_items();
  open_[++depth_] = {closer};
}

void JsonLimits::close(char closer) {
  // The parser stops at a mismatched `closer`, and reports the error.
  is_malformed_ = depth_ == 0 || open_[depth_].closer != closer;
  if (is_malformed_) return;
  check_items();
  --depth_;
}

void JsonLimits::check_items() const {
  const std::size_t items = open_[depth_].commas + 1;
  if (items <= max_keys || depth_ == 0) return;
  const bool is_list = open_[depth_].closer == ']';
  if (!is_list && depth_ > depth_of_main_list)
    throw InputError("It has more than {} parameters, or other keys in one object.", max_keys);
  if (is_list && is_report_ && depth_ == depth_of_main_list) check_result_count(items);
  if (items > max_items)
    throw InputError("It has more than {} records, or other items in one list.", max_items);
}

}  // namespace cutune
