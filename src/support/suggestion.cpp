#include "support/suggestion.h"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace cutune {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// An adjacent transposition counts as one edit, since it is the most common typo.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    edits[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = edits[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1);
      edits[i][j] = std::min({replace, edits[i - 1][j] + 1, edits[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::string format_suggestion(std::string_view typed, const std::vector<std::string>& known) {
  constexpr std::size_t max_name_length = 100;
  if (typed.size() > max_name_length) return "";
  const std::string* nearest = nullptr;
  std::size_t to_beat = std::min<std::size_t>(typed.size() / 2, 3) + 1;
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(typed, name);
    if (distance < to_beat) {
      to_beat = distance;
      nearest = &name;
    }
  }
  return nearest ? " Did you mean '" + *nearest + "'?" : "";
}

}  // namespace cutune
