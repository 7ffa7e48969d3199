// Operators on values of any type. Those on numbers alone are in number.h.
#pragma once

#include <optional>

#include "core/evaluation_error.h"
#include "core/op.h"
#include "core/value.h"

namespace cutune::language {

/// "an int", "a list", ...
const char* type_name(const Value& value);

bool truthy(const Value& value);

/// These functions throw EvaluationError for a `value` of another type.
const Value::List& as_list(const Value& value);
std::int64_t as_int(const Value& value);

void check_list_length(std::uint64_t length);
Value copy_value(const Value& value, Budget& budget);

/// Resolves a possibly negative `index`. Returns nullopt if it is out of range.
inline std::optional<std::size_t> find_index(std::int64_t index, std::size_t length) {
  const std::size_t place = static_cast<std::size_t>(index) + (index < 0 ? length : 0);
  return place < length ? std::optional(place) : std::nullopt;
}

Value item_at(const Value& sequence, const Value& index, Budget& budget);

/// For a unary operation, pass the operand twice.
Value operate(Op op, const Value& left, const Value& right, Budget& budget);

}  // namespace cutune::language
