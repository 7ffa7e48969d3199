// String utilities for compiler input and output.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cutune::compile {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// The non-empty substrings of `text` between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// The suffix of `text` after the first `marker`; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);

/// The number that starts `text`, after any whitespace; 0 if there is none.
long long leading_number(std::string_view text);

/// The first line of a compiler's output that reports an error; empty if none does.
std::string_view first_error(std::string_view log);

}  // namespace cutune::compile
