#include "compiler/scan/declaration_parser.h"

#include <optional>
#include <set>

namespace cutune::compile {
namespace {

constexpr int max_nesting_depth = 100;

/// The part of a declaration before its body or its end.
struct Head {
  std::size_t stop = 0;  ///< The `;`, `{` or `}` that ends it.
  std::optional<std::size_t> record_keyword;
  std::optional<std::size_t> namespace_keyword;
  std::optional<std::size_t> function_name;
  std::size_t parameters = 0;
};

Head read_head(const Tokens& code, std::size_t first) {
  Head head;
  bool is_past_declarator = false;
  std::size_t i = first;
  while (i < code.size() && !code[i].is_any({";", "{", "}"})) {
    const Token& token = code[i];
    std::size_t next = code.after(i);
    if (token.is("operator")) {
      for (++next; next < code.size() && !code[next].is("(");) ++next;
    } else if (!is_past_declarator && token.is_word() && code[next].is("<")) {
      next = code.closing(next);
      if (!code[next].is(";")) ++next;
    }
    if (token.is("namespace")) head.namespace_keyword = i;
    if (token.is_any({"=", "->"}) || (token.is(":") && !is_keyword(code[i - 1]))) {
      is_past_declarator = true;
    }
    if (!is_past_declarator && token.is_any({"struct", "class", "union"}) &&
        !code[i - 1].is("enum")) {
      head.record_keyword = i;
      head.function_name.reset();
    }
    // The last name with brackets is used: earlier ones are macros. So is one right after `struct`.
    if (!is_past_declarator && (is_name(token) || token.is("operator")) && code[next].is("(") &&
        head.record_keyword != i - 1) {
      head.function_name = i;
      head.parameters = next;
    }
    i = next;
  }
  head.stop = i;
  return head;
}

std::size_t record_name(const Tokens& code, const Head& head, std::size_t keyword) {
  std::size_t name = keyword;
  for (std::size_t i = keyword; i < head.stop && !code[i].is_any({":", "<"}); i = code.after(i)) {
    if (is_name(code[i])) name = i;
  }
  return name;
}

std::size_t end_of_function(const Tokens& code, std::size_t body) {
  std::size_t last = code.closing(body);
  // The braces were those of a constructor's initializer: `a{1}, b{2} {...}`.
  while (code[last + 1].is_any({",", "{"})) {
    const std::size_t next = read_head(code, last + 1).stop;
    if (!code[next].is("{")) break;
    last = code.closing(next);
  }
  return last;
}

class DeclarationParser {
 public:
  explicit DeclarationParser(const Tokens& code) : code_(code) {}

  std::vector<Declaration> run() {
    read_scope({}, 0, code_.size(), 0);
    return std::move(found_);
  }

 private:
  /// `blank` holds the fields common to the scope's declarations.
  void read_scope(const Declaration& blank, std::size_t first, std::size_t stop, int depth) {
    if (depth > max_nesting_depth) return;
    for (std::size_t i = first; i < stop;) i = read_declaration(blank, i, depth) + 1;
  }

  /// Returns the index of the declaration's last token.
  std::size_t read_declaration(const Declaration& blank, std::size_t first, int depth) {
    if (code_[first].is(";")) return first;
    const Head head = read_head(code_, first);
    const bool has_body = code_[head.stop].is("{");
    if (has_body && (head.namespace_keyword || code_[head.stop - 2].is("extern"))) {
      return read_namespace(blank, head, depth);
    }
    Declaration declaration = blank;
    declaration.first = first;
    declaration.last = head.stop;
    if (head.function_name) {
      declaration.kind = Declaration::Kind::function;
      declaration.name = *head.function_name;
      declaration.parameters = head.parameters;
      if (has_body) declaration.last = end_of_function(code_, head.stop);
    } else if (has_body) {
      while (declaration.last < code_.size() && !code_[declaration.last].is_any({";", "}"})) {
        declaration.last = code_.after(declaration.last);
      }
      if (head.record_keyword) {
        declaration.kind = Declaration::Kind::record;
        declaration.name = record_name(code_, head, *head.record_keyword);
        read_scope({.scope = blank.scope, .is_member = true}, head.stop + 1,
                   code_.closing(head.stop), depth + 1);
      }
    }
    found_.push_back(declaration);
    return declaration.last;
  }

  std::size_t read_namespace(Declaration blank, const Head& head, int depth) {
    for (const Token& token :
         code_.between(head.namespace_keyword.value_or(head.stop), head.stop)) {
      if (is_name(token)) blank.scope += std::string(token.text) + "::";
    }
    const std::size_t last = code_.closing(head.stop);
    read_scope(blank, head.stop + 1, last, depth + 1);
    return last;
  }

  const Tokens& code_;
  std::vector<Declaration> found_;
};

}  // namespace

std::vector<Declaration> parse_declarations(const Tokens& code) {
  return DeclarationParser(code).run();
}

std::vector<std::size_t> parameter_names(const Tokens& code, std::size_t open) {
  std::vector<std::size_t> names;
  const std::size_t close = code.closing(open);
  if (close == open + 2 && code[open + 1].is("void")) return names;
  for (std::size_t i = open + 1; i < close; ++i) {
    std::size_t name = code.size();
    bool has_type = false;
    bool is_in_default = false;
    for (; i < close && !code[i].is(","); i = code.after(i)) {
      const Token& token = code[i];
      if (token.is("=")) is_in_default = true;
      if (token.is("<") && code[i - 1].is_word()) i = std::min(code.closing(i), close - 1);
      if (is_in_default) continue;
      // `float (*rows)[16]`
      if (token.is("(") && code[i + 1].is_any({"*", "&"}) && is_name(code[code.closing(i) - 1])) {
        name = code.closing(i) - 1;
      }
      if (!token.is_word()) continue;
      if (has_type && is_name(token) && !code[i - 1].is("::") && !code[i + 1].is("::")) name = i;
      has_type |= !token.is_any({"const", "volatile", "struct", "enum", "__grid_constant__"});
    }
    names.push_back(name);
  }
  return names;
}

bool is_keyword(const Token& token) {
  static const std::set<std::string_view> keywords = [] {
    std::set<std::string_view> words;
    const ScannedText list = scan(
        "alignas alignof and asm auto bool break case catch char char8_t char16_t char32_t class "
        "concept const constexpr continue decltype default defined delete do double else enum "
        "explicit extern false final float for friend goto if inline int long mutable namespace "
        "new noexcept not nullptr operator or override private protected public register requires "
        "return short signed sizeof static static_assert struct switch template this throw true "
        "try typedef typename union unsigned using virtual void volatile wchar_t while "
        "consteval constinit thread_local xor");
    for (const Token& word : list.code) words.insert(word.text);
    return words;
  }();
  const bool is_attribute = token.text.starts_with("__") && token.text.ends_with("__");
  return is_attribute || token.is_any({"__restrict", "__int128"}) || keywords.contains(token.text);
}

}  // namespace cutune::compile
