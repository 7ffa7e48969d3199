#include "core/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/number.h"

namespace cutune {
namespace {

std::string float_text(double real) {
  if (std::isnan(real)) return "nan";
  std::string text = fmt::format("{}", real);
  if (text.find_first_not_of("-0123456789") == std::string::npos) text += ".0";
  return text;
}

std::string list_text(const Value::List& list) {
  std::string text = "[";
  for (const Value& item : list) {
    if (&item != list.data()) text += ", ";
    const char* quote = std::holds_alternative<std::string>(item.data) ? "'" : "";
    text += quote + to_text(item) + quote;
  }
  return text + "]";
}

}  // namespace

bool Value::operator==(const Value& other) const {
  const language::Number left = language::to_number(*this);
  const language::Number right = language::to_number(other);
  if (left.valid() && right.valid()) return apply(language::Op::equal, left, right).truthy();
  return data == other.data;
}

bool ValueOrder::operator()(const Value& a, const Value& b) const {
  const language::Number left = language::to_number(a);
  const language::Number right = language::to_number(b);
  if (left.valid() && right.valid()) {
    // NaN is unordered, so a map would treat it as equal to every value.
    if (std::isnan(right.real())) return !std::isnan(left.real());
    return apply(language::Op::less, left, right).truthy();
  }
  if (a.data.index() != b.data.index()) return a.data.index() < b.data.index();
  if (const auto* text = std::get_if<std::string>(&a.data))
    return *text < std::get<std::string>(b.data);
  return std::ranges::lexicographical_compare(std::get<Value::List>(a.data),
                                              std::get<Value::List>(b.data), *this);
}

std::optional<double> to_real(const Value& value) {
  const language::Number number = language::to_number(value);
  return number.valid() ? std::optional(number.real()) : std::nullopt;
}

std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value.data)) return *text;
  if (const auto* list = std::get_if<Value::List>(&value.data)) return list_text(*list);
  if (const auto* real = std::get_if<double>(&value.data)) return float_text(*real);
  return std::to_string(language::to_number(value).get_integer());
}

}  // namespace cutune
