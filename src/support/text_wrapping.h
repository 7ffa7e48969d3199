// Wraps text to the terminal width.
#pragma once

#include <algorithm>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>

namespace cutune {

/// The width of a file or a pipe.
constexpr std::size_t any_width = std::numeric_limits<std::size_t>::max();

/// The width of the longest line, in columns.
inline std::size_t compute_width(std::string_view utf8) {
  std::size_t longest = 0;
  std::size_t line = 0;
  for (const unsigned char byte : utf8) {
    line = byte == '\n' ? 0 : line + ((byte & 0xc0) != 0x80);
    longest = std::max(longest, line);
  }
  return longest;
}

/// Returns `lead`, then `prose` wrapped at spaces to fit `width`. Continuation lines start `hang`
/// columns to the right of the first word.
inline std::string wrap_text(const std::string& lead, std::string_view prose, std::size_t width,
                             std::size_t hang = 0) {
  std::string text = lead;
  std::size_t column = compute_width(lead);
  const std::size_t indent = column + hang;
  for (std::size_t start = 0, end = 0; start < prose.size(); start = end + 1) {
    end = std::min(prose.find_first_of(" \n", start), prose.size());
    const std::string_view word = prose.substr(start, end - start);
    if (start > 0) {
      const bool breaks = prose[start - 1] == '\n' || column + 1 + compute_width(word) > width;
      text += breaks ? '\n' + std::string(indent, ' ') : " ";
      column = breaks ? indent : column + 1;
    }
    text += word;
    column += compute_width(word);
  }
  text.erase(text.find_last_not_of(' ') + 1);
  return text + '\n';
}

/// Wraps each line separately, with a hanging indent.
inline std::string wrapped_lines(const std::string& lines, std::size_t width) {
  std::string text;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    text += wrap_text(line.substr(0, indent), line.substr(indent), width, 2);
  }
  return text;
}

}  // namespace cutune
