#include "core/encoding.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/type.h"
#include "support/error.h"

namespace cutune {
namespace {

template <typename T>
void store(T value, char* into) {
  std::memcpy(into, &value, sizeof value);
}

bool fits(std::int64_t integer, Scalar scalar) {
  if (scalar == Scalar::boolean) return integer == 0 || integer == 1;
  const std::size_t bits = 8 * get_byte_size(scalar);
  if (is_signed_integer(scalar)) return integer >> (bits - 1) == integer >> 63;
  return integer >= 0 && (bits == 64 || integer >> bits == 0);
}

double largest(Scalar scalar) {
  if (scalar == Scalar::f16) return 65504;
  return scalar == Scalar::f64 ? HUGE_VAL : 3.4028236e38;
}

}  // namespace

void store_number(double number, Scalar scalar, char* into) {
  if (scalar == Scalar::f16) return store(__half_raw(__double2half(number)), into);
  if (scalar == Scalar::bf16) return store(__nv_bfloat16_raw(__double2bfloat16(number)), into);
  if (scalar == Scalar::f32) return store(static_cast<float>(number), into);
  store(number, into);
}

void store_integer(std::int64_t integer, Scalar scalar, char* into) {
  if (scalar == Scalar::boolean) return store(integer != 0, into);
  std::memcpy(into, &integer, get_byte_size(scalar));
}

std::string encode(const Value& value, Scalar scalar, const std::string& origin) {
  std::string bytes(get_byte_size(scalar), '\0');
  bool fitted = false;
  if (is_floating(scalar)) {
    const double number = as_number(value, origin);
    fitted = !std::isfinite(number) || std::abs(number) <= largest(scalar);
    store_number(number, scalar, bytes.data());
  } else {
    const std::int64_t integer = as_integer(value, origin);
    fitted = fits(integer, scalar);
    store_integer(integer, scalar, bytes.data());
  }
  if (!fitted) {
    throw InputError("{}: {} does not fit in its type, {}", origin, to_text(value),
                     get_name(scalar));
  }
  return bytes;
}

Value decode(std::uint64_t bits, Scalar scalar) {
  const auto low = static_cast<unsigned short>(bits);
  if (scalar == Scalar::f16) return {double{__half2float(__half_raw{low})}};
  if (scalar == Scalar::bf16) return {double{__bfloat162float(__nv_bfloat16_raw{low})}};
  if (scalar == Scalar::f32)
    return {double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))}};
  if (scalar == Scalar::f64) return {std::bit_cast<double>(bits)};
  const std::size_t unused = 64 - 8 * get_byte_size(scalar);
  if (is_signed_integer(scalar)) return {static_cast<std::int64_t>(bits << unused) >> unused};
  return {static_cast<std::int64_t>(bits << unused >> unused)};
}

double as_number(const Value& value, const std::string& origin) {
  if (const std::optional<double> number = to_real(value)) return *number;
  throw InputError("{}: expected a number, got '{}'", origin, to_text(value));
}

std::int64_t as_integer(const Value& value, const std::string& origin) {
  if (const auto* integer = std::get_if<std::int64_t>(&value.data)) return *integer;
  const double number = as_number(value, origin);
  if (number != std::trunc(number) || std::abs(number) >= 0x1p63) {
    throw InputError("{}: expected a whole number, got {}", origin, to_text(value));
  }
  return static_cast<std::int64_t>(number);
}

std::string bytes_text(double bytes) {
  if (bytes >= 1e9) return fmt::format("{:.1f} GB", bytes / 1e9);
  return bytes >= 1e6 ? fmt::format("{:.1f} MB", bytes / 1e6) : fmt::format("{:.0f} bytes", bytes);
}

}  // namespace cutune
