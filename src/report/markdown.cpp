#include "report/markdown.h"

#include <fmt/core.h>

#include <cctype>
#include <sstream>

#include "report/capture_summary.h"
#include "report/summary.h"
#include "report/table.h"

namespace cutune {
namespace {

/// Returns `text` on one line, with markup, links and mentions escaped.
std::string escaped(std::string_view text) {
  const auto is_word = [&](std::size_t i) {
    return i < text.size() && std::isalnum(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_markup = std::string_view("\\`*[]<>|&#~$@").find(c) != text.npos ||
                           (c == '_' && !(i > 0 && is_word(i - 1) && is_word(i + 1))) ||
                           text.substr(i).starts_with("://") ||
                           (c == '.' && text.substr(0, i).ends_with("www"));
    if (is_markup) plain += '\\';
    plain += std::iscntrl(static_cast<unsigned char>(c)) ? ' ' : c;
  }
  return plain;
}

std::string make_table(const Cells& cells) {
  std::string text;
  for (const std::vector<std::string>& row : cells.rows) {
    for (std::size_t i = 0; i < cells.alignment.size(); ++i)
      text += fmt::format("| {} ", i < row.size() ? escaped(row[i]) : "");
    text += "|\n";
    if (&row != cells.rows.data()) continue;
    for (const char side : cells.alignment) text += side == '>' ? "|--:" : "|---";
    text += "|\n";
  }
  return text.empty() ? text : text + "\n";
}

std::string code_block(const std::string& text) {
  if (text.empty()) return "";
  std::string fence = "```";
  // Doubled, so that a long run of backticks takes few searches.
  while (text.find(fence) != text.npos) fence += fence;
  return fmt::format("{0}text\n{1}\n{0}\n\n", fence,
                     text.substr(0, text.find_last_not_of('\n') + 1));
}

/// The summary has a sentence or a finding on each line, and indents continuation lines.
std::string paragraphs(const std::string& summary) {
  std::string text;
  std::istringstream lines(summary);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    if (line.starts_with("  ")) {
      line.erase(0, 1);
    } else if (!text.empty()) {
      text += "\n\n";
    }
    text += escaped(line);
  }
  return text + "\n";
}

}  // namespace

std::string report_markdown(const Report& report, bool all_rows) {
  std::string text;
  for (const Result& result : report.results) {
    text +=
        fmt::format("{}## {}\n\n{}{}{}", text.empty() ? "" : "\n", escaped(format_title(result)),
                    make_table(ranked_cells(result, all_rows)),
                    code_block(failure_rows(result, all_rows)), paragraphs(format_summary(result)));
    for (const Warning& warning : result.warnings)
      text += fmt::format("\n**Warning:** {}\n", escaped(warning.message));
    if (!result.failure.empty()) text += fmt::format("\n**Failed:** {}\n", escaped(result.failure));
  }
  if (has_command_error(report))
    text += fmt::format("\n**The run failed:** {}\n", escaped(report.error));
  const std::string savings = savings_table(report);
  return savings.empty() ? text : text + "\n" + code_block(savings.substr(1));
}

}  // namespace cutune
