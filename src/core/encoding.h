// Converts between numbers of the expression language and the bytes that a kernel receives.
#pragma once

#include <cstdint>
#include <string>

#include "core/scalar.h"
#include "core/value.h"

namespace cutune {

/// Rounds `number` to the nearest value of the floating-point type `scalar`.
void store_number(double number, Scalar scalar, char* into);

/// Keeps the low bits, as a C++ conversion to the integer type `scalar` does.
void store_integer(std::int64_t integer, Scalar scalar, char* into);

/// Throws InputError, naming `origin`, if `scalar` cannot represent `value`.
std::string encode(const Value& value, Scalar scalar, const std::string& origin);

/// Interprets the low bytes of `bits` as a `scalar`.
Value decode(std::uint64_t bits, Scalar scalar);

double as_number(const Value& value, const std::string& origin);
std::int64_t as_integer(const Value& value, const std::string& origin);

/// "1.5 GB".
std::string bytes_text(double bytes);

}  // namespace cutune
