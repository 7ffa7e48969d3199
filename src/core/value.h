#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cutune {

/// A value of the expression language: Python's bool, int (64 bits), float, str or list.
struct Value {
  using List = std::vector<Value>;
  std::variant<bool, std::int64_t, double, std::string, List> data;

  /// Python's `==`, so 1 equals 1.0 and True.
  bool operator==(const Value& other) const;
};

/// For sorting and maps: numbers by value, then strings, then lists.
struct ValueOrder {
  bool operator()(const Value& a, const Value& b) const;
};

/// Returns nullopt for a string or a list.
std::optional<double> to_real(const Value& value);

/// Names and their values.
using Scope = std::map<std::string, Value, std::less<>>;

/// Formats `value` for a macro or a message: True is 1, 2.0 is 2.0, a string has no quotes.
std::string to_text(const Value& value);

}  // namespace cutune
