// Aligns rows of cells in columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cutune {

using Row = std::vector<std::string>;

/// `alignment` has '<' or '>' for each column.
std::string align_columns(const std::vector<Row>& rows, std::string_view alignment);

/// The last cell of each row is prose, which is wrapped to `width`.
std::string align_with_prose(const std::vector<Row>& rows, std::size_t width);

}  // namespace cutune
