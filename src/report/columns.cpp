#include "report/columns.h"

#include <algorithm>

#include "support/text_wrapping.h"

namespace cutune {
namespace {

std::vector<std::size_t> column_widths(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], compute_width(row[i]));
  }
  return widths;
}

/// Includes the gap before the next column.
std::string padded(const std::string& cell, std::size_t width, char side) {
  const std::string padding(width - compute_width(cell), ' ');
  return (side == '>' ? padding + cell : cell + padding) + "  ";
}

}  // namespace

std::string align_columns(const std::vector<Row>& rows, std::string_view alignment) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += padded(row[i], widths[i], alignment[i]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string align_with_prose(const std::vector<Row>& rows, std::size_t width) {
  const std::vector<std::size_t> widths = column_widths(rows);
  std::string text;
  for (const Row& row : rows) {
    std::string lead;
    for (std::size_t i = 0; i + 1 < row.size(); ++i) lead += padded(row[i], widths[i], '<');
    text += wrap_text(lead, row.back(), width);
  }
  return text;
}

}  // namespace cutune
