#include "report/cpp_text.h"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <cmath>

namespace cutune {
namespace {

/// Keywords, the preprocessor's `defined`, and macros that compilers or the C library define.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class compl concept const consteval constexpr constinit const_cast continue co_await"
    " co_return co_yield decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq EOF NULL defined errno linux unix ";

}  // namespace

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    // A question mark could begin a trigraph. An octal escape ends after three digits.
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return literal + '"';
}

std::string make_unique_identifier(std::string_view name, std::set<std::string>& taken) {
  std::string word;
  for (const char c : name) {
    if (std::isalnum(static_cast<unsigned char>(c))) {
      word += c;
    } else if (!word.empty() && word.back() != '_') {
      word += '_';
    }
  }
  if (word.empty()) word = "unnamed";
  if (std::isdigit(static_cast<unsigned char>(word.front()))) word.insert(0, "x");
  if (reserved_words.find(' ' + word + ' ') != word.npos) word += '_';
  std::string identifier = word;
  for (int count = 2; !taken.insert(identifier).second; ++count)
    identifier = word + std::to_string(count);
  return identifier;
}

CppType get_cpp_type(const Value& value) {
  if (std::holds_alternative<bool>(value.data)) return CppType::boolean;
  if (std::holds_alternative<std::int64_t>(value.data)) return CppType::integer;
  return std::isfinite(to_real(value).value_or(NAN)) ? CppType::real : CppType::text;
}

std::string_view get_name(CppType type) {
  constexpr std::array names{"bool", "long long", "double", "const char*"};
  return names.at(static_cast<std::size_t>(type));
}

std::string format_literal(const Value& value, CppType type) {
  if (type == CppType::text) return string_literal(to_text(value));
  if (type == CppType::real) return to_text(Value{*to_real(value)});
  if (type == CppType::boolean) return std::get<bool>(value.data) ? "true" : "false";
  // INT64_MIN has no literal.
  return value == Value{INT64_MIN} ? fmt::format("{} - 1", INT64_MIN + 1) : to_text(value);
}

}  // namespace cutune
