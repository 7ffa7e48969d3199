// Parses the JSON that describes a job, in one pass and within the limits of docs/limits.md.
#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace cutune {

struct JsonBounds {
  std::size_t bytes = 0;
  std::size_t values = 0;
  /// If true, each token in a string counts as a value, since it may use as much memory.
  bool has_expressions = false;
};

/// Maximum length of a file excerpt in a message.
constexpr std::size_t max_quote_length = 300;

/// Comments are allowed. Throws InputError, also for a duplicate key.
nlohmann::ordered_json parse_json(const std::string& text, const std::string& file,
                                  const JsonBounds& bounds);

/// Calls `wants_more` with each item of the outermost list until it returns false, and retains
/// none. So the bound on values applies per item. A non-list value counts as a list of one.
void parse_json_items(const std::string& text, const std::string& file, const JsonBounds& bounds,
                      const std::function<bool(nlohmann::ordered_json)>& wants_more);

}  // namespace cutune
