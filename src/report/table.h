// Formats one result as human-readable text.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"
#include "support/text_wrapping.h"

namespace cutune {

struct Cells {
  std::vector<std::vector<std::string>> rows;  ///< The first row holds the headings.
  std::string alignment;                       ///< In the format of `align_columns`.
};

/// "73.70 ± 0.12".
std::string time_text(const Timing& timing);

/// The parts of `result_table`, for other layouts.
std::string format_title(const Result& result);
Cells ranked_cells(const Result& result, bool all_rows);
std::string failure_rows(const Result& result, bool all_rows);

/// The fastest trials and an example of each kind of failure, or with `all_rows` every trial. To
/// fit `width`, the bars are omitted and sentences are wrapped; a row is never broken.
std::string result_table(const Result& result, bool all_rows, std::size_t width = any_width);

}  // namespace cutune
