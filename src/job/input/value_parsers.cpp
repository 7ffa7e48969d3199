#include "job/input/value_parsers.h"

#include <algorithm>

#include "core/type.h"
#include "support/error.h"

namespace cutune {
namespace {

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  if (first == text.npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(" \t") + 1 - first));
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote) {
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == ')' || letter == ']') {
      --depth;
    } else if (letter == ',' && depth == 0) {
      parts.push_back(trimmed(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  parts.push_back(trimmed(text.substr(start)));
  return parts;
}

std::vector<Expression> parse_axes(std::string_view text, const std::string& origin) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string> parts = split_list(text);
  if (parts.size() > 3)
    throw InputError("{}: there are {} axes, but a launch has 3", origin, parts.size());
  std::vector<Expression> axes;
  axes.reserve(parts.size());
  for (const std::string& part : parts) {
    axes.emplace_back(part, parts.size() > 1 ? fmt::format("{}[{}]", origin, axes.size()) : origin);
  }
  return axes;
}

Choice parse_variable(const std::string& text, const std::string& origin) {
  if (builtin_type(text)) return Choice::expression_or_text(text, origin);
  return {Expression(text, origin)};
}

FillSpec make_fill(const std::string& text, const std::filesystem::path& directory,
                   const std::string& origin) {
  constexpr std::string_view range_start = "random(";
  FillSpec fill{.origin = origin};
  if (text == "random") return fill;
  if (text == "permutation") {
    fill.kind = Fill::Kind::permutation;
  } else if (text.starts_with('@')) {
    fill.kind = Fill::Kind::file;
    fill.file = std::filesystem::absolute(directory / text.substr(1));
  } else if (text.starts_with(range_start) && text.ends_with(')')) {
    const auto ends =
        split_list(text.substr(range_start.size(), text.size() - range_start.size() - 1));
    if (ends.size() != 2) throw InputError("{}: write a range as random(LOW, HIGH)", origin);
    for (const std::string& end : ends) fill.expressions.emplace_back(end, origin);
  } else if (text.ends_with(".npy") || text.ends_with(".bin") || text.ends_with(".raw")) {
    return make_fill("@" + text, directory, origin);
  } else {
    fill.kind = Fill::Kind::expression;
    fill.expressions.emplace_back(text, origin);
  }
  return fill;
}

std::vector<std::string> comparison_words() { return {"elements", "total", "none"}; }

std::vector<std::string> cache_words() {
  return {get_name(CacheMode::cold), get_name(CacheMode::warm)};
}

CacheMode cache_mode_named(std::string_view word) {
  return word == get_name(CacheMode::warm) ? CacheMode::warm : CacheMode::cold;
}

void check_identifier(const std::string& name, const std::string& origin) {
  const auto allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) ||
      !std::ranges::all_of(name, allowed)) {
    throw InputError("{}: '{}' is not a name; use letters, digits and _", origin, name);
  }
}

}  // namespace cutune
