#pragma once

#include <set>
#include <string>
#include <variant>
#include <vector>

#include "space/expr/expression.h"

namespace cutune {

/// Text with expressions in braces, such as "-maxrregcount={16 * STEP}". "{{" and "}}" are braces.
class TextTemplate {
 public:
  TextTemplate(const std::string& text, const std::string& origin);
  /// Uses `text` verbatim.
  static TextTemplate literal(const std::string& text);

  /// In job file syntax.
  const std::string& text() const { return text_; }

  std::string render(const Scope& scope) const;
  std::set<std::string> names() const;

  /// Whether the text is exactly one expression.
  bool is_expression() const;

 private:
  std::string text_;
  std::vector<std::variant<std::string, Expression>> parts_;
};

}  // namespace cutune
