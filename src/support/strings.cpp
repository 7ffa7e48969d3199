#include "support/strings.h"

#include <algorithm>
#include <charconv>

namespace cutune::compile {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t stop = std::min(text.find_first_of(separators, start), text.size());
    if (stop > start) pieces.push_back(text.substr(start, stop - start));
    start = stop + 1;
  }
  return pieces;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t found = 0; (found = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result.append(text);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t found = text.find(marker);
  return found == std::string_view::npos ? "" : text.substr(found + marker.size());
}

long long leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  long long number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view first_error(std::string_view log) {
  for (const std::string_view line : split(log, "\n")) {
    // Indented lines quote the source.
    if (!line.starts_with(' ') && (contains(line, " error:") || contains(line, ": error"))) {
      return line;
    }
  }
  return "";
}

}  // namespace cutune::compile
