#include "job/text_template.h"

#include "support/error.h"

namespace cutune {

TextTemplate::TextTemplate(const std::string& text, const std::string& origin) : text_(text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t brace = text.find_first_of("{}", at);
    if (brace > at) parts_.emplace_back(text.substr(at, brace - at));
    if (brace == text.npos) break;
    if (text[brace + 1] == text[brace]) {
      parts_.emplace_back(text.substr(brace, 1));
      at = brace + 2;
      continue;
    }
    const std::size_t end = text.find('}', brace);
    if (end == brace || end == text.npos) {
      throw InputError("{}: '{}' has a brace with no partner; double it to mean a brace", origin,
                       text);
    }
    parts_.emplace_back(Expression(text.substr(brace + 1, end - brace - 1), origin));
    at = end + 1;
  }
}

TextTemplate TextTemplate::literal(const std::string& text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return {escaped, ""};
}

std::string TextTemplate::render(const Scope& scope) const {
  std::string text;
  for (const auto& part : parts_) {
    const auto* expression = std::get_if<Expression>(&part);
    text += expression ? to_text(expression->evaluate(scope)) : std::get<std::string>(part);
  }
  return text;
}

std::set<std::string> TextTemplate::names() const {
  std::set<std::string> names;
  for (const auto& part : parts_) {
    if (const auto* expression = std::get_if<Expression>(&part)) {
      names.insert(expression->names().begin(), expression->names().end());
    }
  }
  return names;
}

bool TextTemplate::is_expression() const {
  return parts_.size() == 1 && std::holds_alternative<Expression>(parts_.front());
}

}  // namespace cutune
