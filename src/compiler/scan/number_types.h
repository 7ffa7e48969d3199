// The arithmetic types of C++, and how to format a value as one of them.
#pragma once

#include <string>
#include <string_view>

namespace cutune::compile {

struct NumberType {
  std::string_view name;
  int rank = 0;  ///< The usual arithmetic conversions choose the higher rank.
  int byte_count = 0;
  bool is_unsigned = false;
  std::string_view suffix;  ///< Of its literals.

  bool is_floating() const { return name == "float" || name == "double"; }
};

/// `spelling` has one space between words, as in "unsigned int". Returns null for any other type.
const NumberType* find_number_type(std::string_view spelling);

/// Returns `value` as an expression of `type`: a literal where possible, which also works in `#if`,
/// and otherwise a cast. `value` is unchanged if `type` is empty or it is not a number without a
/// suffix.
std::string format_with_type(const std::string& value, std::string_view type);

}  // namespace cutune::compile
