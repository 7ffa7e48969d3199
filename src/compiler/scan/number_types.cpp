#include "compiler/scan/number_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace cutune::compile {
namespace {

constexpr auto number_types = std::to_array<NumberType>({
    {"bool", 0, 1, true, ""},
    {"signed char", 1, 1, false, ""},
    {"unsigned char", 2, 1, true, ""},
    {"short", 3, 2, false, ""},
    {"unsigned short", 4, 2, true, ""},
    {"int", 5, 4, false, ""},
    {"unsigned", 6, 4, true, "u"},
    {"long", 7, 8, false, "l"},
    {"long long", 8, 8, false, "ll"},
    {"unsigned long", 9, 8, true, "ul"},
    {"unsigned long long", 10, 8, true, "ull"},
    {"float", 11, 4, false, "f"},
    {"double", 12, 8, false, ""},
});

bool is_plain_number(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  return !text.empty() && text.find_first_not_of("0123456789+-.eE") == std::string_view::npos &&
         std::from_chars(text.data(), end, number).ptr == end;
}

}  // namespace

const NumberType* find_number_type(std::string_view spelling) {
  static const std::map<std::string_view, std::string_view> aliases{
      {"int8_t", "signed char"}, {"uint8_t", "unsigned char"},
      {"int16_t", "short"},      {"uint16_t", "unsigned short"},
      {"int32_t", "int"},        {"uint32_t", "unsigned"},
      {"int64_t", "long"},       {"uint64_t", "unsigned long"},
      {"ptrdiff_t", "long"},     {"size_t", "unsigned long"},
      {"uint", "unsigned"},      {"signed", "int"}};
  if (spelling.starts_with("std :: ")) spelling.remove_prefix(7);
  if (spelling.ends_with(" int")) spelling.remove_suffix(4);
  if (const auto alias = aliases.find(spelling); alias != aliases.end()) spelling = alias->second;
  const auto* const found = std::ranges::find(number_types, spelling, &NumberType::name);
  return found == number_types.end() ? nullptr : found;
}

std::string format_with_type(const std::string& value, std::string_view type) {
  if (type.empty() || !is_plain_number(value)) return value;
  const bool is_integer = value.find_first_of(".eE") == std::string::npos;
  const NumberType* const known = find_number_type(type);
  if (!known) return fmt::format("(static_cast<{}>({}))", type, value);
  if (known->is_floating())
    return fmt::format("{}{}{}", value, is_integer ? ".0" : "", known->suffix);
  // Truncating a fraction that the user requested would tune a different value.
  if (!is_integer) return value;
  if (known->name == "bool") return value == "0" ? "false" : value == "1" ? "true" : value;
  if (known->byte_count < 4) return fmt::format("(static_cast<{}>({}))", known->name, value);
  return value + std::string(known->suffix);
}

}  // namespace cutune::compile
