// Parsers for the values whose syntax job files and the command line share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"

namespace cutune {

std::string lower_case(std::string_view text);

/// Splits at the commas that are not inside brackets or quotes, and trims the parts.
std::vector<std::string> split_list(std::string_view text);

/// One expression for each axis, from "w, h" or "[w, h]".
std::vector<Expression> parse_axes(std::string_view text, const std::string& origin);

/// A variable's value: an expression, or the name of a type.
Choice parse_variable(const std::string& text, const std::string& origin);

/// "random", "permutation", "random(LOW, HIGH)", "@FILE" or an expression in `i`.
FillSpec make_fill(const std::string& text, const std::filesystem::path& directory,
                   const std::string& origin);

/// In the order of `Comparison`.
std::vector<std::string> comparison_words();

std::vector<std::string> cache_words();
/// `word` is one of `cache_words`.
CacheMode cache_mode_named(std::string_view word);

/// Throws InputError unless `name` could be a C++ identifier.
void check_identifier(const std::string& name, const std::string& origin);

}  // namespace cutune
