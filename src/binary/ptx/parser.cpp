#include "binary/ptx/parser.h"

#include <algorithm>
#include <initializer_list>

#include "binary/ptx/operand_parser.h"

namespace cutune::binary::ptx {
namespace {

using Kind = Token::Kind;
using Keywords = std::initializer_list<std::string_view>;

// `.reg .b32 a, b;` copies the attributes for each name, so their length must be bounded.
constexpr std::size_t max_attribute_bytes = 256;

bool is_any(const Token& token, Keywords keywords) {
  return std::ranges::find(keywords, token.text) != keywords.end();
}

bool is_linkage(const Token& token) {
  return is_any(token, {".visible", ".extern", ".weak", ".common"});
}

bool is_state_space(const Token& token) {
  return is_any(token, {".reg", ".param", ".global", ".const", ".shared", ".local", ".tex"});
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), tokens_(tokenize(source)) {}

  Module parse_module() {
    Module module;
    while (peek().kind != Kind::end) {
      const Token& keyword = peek(is_linkage(peek()) ? 1 : 0);
      if (is_any(keyword, {".entry", ".func"})) {
        module.items.emplace_back(parse_function());
      } else if (is_state_space(keyword)) {
        parse_declaration(module.items);
      } else {
        module.items.emplace_back(parse_directive());
      }
    }
    return module;
  }

  /// Stops before the brace that closes the enclosing scope, or at the end.
  std::vector<Statement> parse_statements() {
    std::vector<Statement> statements;
    for (int depth = 0; depth > 0 || (!peek().is("}") && peek().kind != Kind::end);) {
      if (peek().is("{") || peek().is("}")) {
        depth += get_depth_change(peek());
        statements.emplace_back(consume().is("{") ? Brace::open : Brace::close);
      } else if (peek().kind == Kind::identifier && peek(1).is(":")) {
        statements.emplace_back(Label{consume_identifier()});
        consume();
      } else if (is_state_space(peek(is_linkage(peek()) ? 1 : 0))) {
        parse_declaration(statements);
      } else if (peek().kind == Kind::directive) {
        statements.emplace_back(parse_directive());
      } else if (!consume_if(";")) {
        statements.emplace_back(parse_instruction());
      }
    }
    return statements;
  }

 private:
  const Token& peek(std::size_t distance = 0) const {
    return tokens_[std::min(index_ + distance, tokens_.size() - 1)];
  }

  [[noreturn]] void throw_expected(std::string_view expected) const {
    constexpr std::size_t max_quoted_length = 40;
    const std::string actual(peek().text.substr(0, max_quoted_length));
    throw SyntaxError(source_, peek().text,
                      "expected " + std::string(expected) + ", but found " +
                          (actual.empty() ? "the end" : "'" + actual + "'"));
  }

  const Token& consume() {
    if (peek().kind == Kind::end) throw_expected("more text");
    return tokens_[index_++];
  }

  bool consume_if(std::string_view text) {
    const bool matches = peek().is(text);
    if (matches) ++index_;
    return matches;
  }

  void expect(std::string_view text) {
    if (!consume_if(text)) throw_expected("'" + std::string(text) + "'");
  }

  std::string consume_identifier() {
    if (peek().kind != Kind::identifier) throw_expected("a name");
    return std::string(consume().text);
  }

  /// Without its dot.
  std::string consume_directive() {
    if (peek().kind != Kind::directive) throw_expected("a directive");
    return std::string(consume().text.substr(1));
  }

  /// The tokens before the first terminator that is outside brackets.
  std::span<const Token> consume_until(Keywords terminators) {
    const std::size_t first = index_;
    for (int depth = 0; depth > 0 || !is_any(peek(), terminators); ++index_) {
      depth += get_depth_change(peek());
      if (depth < 0 || peek().kind == Kind::end)
        throw_expected("'" + std::string(*terminators.begin()) + "'");
    }
    return get_tokens_since(first);
  }

  std::span<const Token> get_tokens_since(std::size_t first) const {
    return std::span(tokens_).subspan(first, index_ - first);
  }

  std::string consume_parenthesized() {
    expect("(");
    const std::string text = join_tokens(consume_until({")"}));
    expect(")");
    return "(" + text + ")";
  }

  /// A debugging table, whose entries end with their lines.
  std::string consume_section() {
    std::string text = join_tokens(consume_until({"{"})) + "\n{";
    expect("{");
    for (std::span<const Token> rest = consume_until({"}"}); !rest.empty();) {
      const auto line_end = std::find_if(rest.begin() + 1, rest.end(),
                                         [](const Token& token) { return token.starts_line; });
      text.append("\n").append(join_tokens({rest.begin(), line_end}));
      rest = {line_end, rest.end()};
    }
    expect("}");
    return text + "\n}";
  }

  Directive parse_directive() {
    const bool ends_with_line =
        is_any(peek(), {".version", ".target", ".address_size", ".file", ".loc"});
    Directive directive{consume_directive()};
    if (directive.name == "section") {
      directive.text = consume_section();
    } else if (ends_with_line) {
      const std::size_t first = index_;
      while (!peek().starts_line && peek().kind != Kind::directive) ++index_;
      directive.text = join_tokens(get_tokens_since(first));
    } else {
      directive.text = join_tokens(consume_until({";"})) + ";";
      expect(";");
    }
    return directive;
  }

  /// All of a variable that comes before its name.
  Variable parse_specifiers() {
    Variable variable;
    if (is_linkage(peek())) variable.linkage = consume_directive();
    if (!is_state_space(peek())) throw_expected("a state space");
    variable.space = consume_directive();
    for (std::size_t byte_count = 0; peek().kind == Kind::directive;) {
      std::string attribute = consume_directive();
      if (peek().kind == Kind::number) attribute.append(" ").append(consume().text);
      if (attribute == "attribute") attribute += consume_parenthesized();
      byte_count += attribute.size();
      if (byte_count > max_attribute_bytes) throw_expected("a name");
      variable.attributes.push_back(std::move(attribute));
    }
    return variable;
  }

  Variable parse_declarator(Variable variable) {
    variable.name = consume_identifier();
    if (consume_if("<")) {
      variable.register_count = parse_integer(peek().text);
      if (!variable.register_count) throw_expected("a register count");
      consume();
      expect(">");
    }
    while (consume_if("[")) {
      variable.dimensions.push_back(join_tokens(consume_until({"]"})));
      expect("]");
    }
    if (consume_if("=")) variable.initializer = join_tokens(consume_until({";", ","}));
    return variable;
  }

  template <typename Element>
  void parse_declaration(std::vector<Element>& output) {
    const Variable specifiers = parse_specifiers();
    do {
      output.emplace_back(parse_declarator(specifiers));
    } while (consume_if(","));
    expect(";");
  }

  std::vector<Variable> parse_parameters() {
    std::vector<Variable> parameters;
    if (!consume_if("(") || consume_if(")")) return parameters;
    do {
      parameters.push_back(parse_declarator(parse_specifiers()));
    } while (consume_if(","));
    expect(")");
    return parameters;
  }

  Directive parse_function_directive() {
    if (peek().is(".pragma")) return parse_directive();
    Directive directive{consume_directive()};
    const std::size_t first = index_;
    while (peek().kind == Kind::number || peek().is(",")) ++index_;
    directive.text = join_tokens(get_tokens_since(first));
    return directive;
  }

  Function parse_function() {
    Function function;
    if (is_linkage(peek())) function.linkage = consume_directive();
    function.is_kernel = consume().is(".entry");
    if (consume_if(".attribute")) function.attribute = consume_parenthesized();
    function.results = parse_parameters();
    function.name = consume_identifier();
    function.parameters = parse_parameters();
    while (peek().kind == Kind::directive)
      function.directives.push_back(parse_function_directive());
    if (consume_if(";")) return function;
    expect("{");
    function.body = parse_statements();
    expect("}");
    return function;
  }

  Instruction parse_instruction() {
    Instruction instruction;
    if (consume_if("@")) {
      const bool is_negated = consume_if("!");
      instruction.guard = Operand{.text = consume_identifier(), .is_negated = is_negated};
    }
    std::string mnemonic = consume_identifier();
    while (peek().kind == Kind::directive) mnemonic += consume().text;
    std::size_t dot = mnemonic.find('.');
    instruction.opcode = mnemonic.substr(0, dot);
    while (dot != std::string::npos) {
      const std::size_t first = dot + 1;
      dot = mnemonic.find('.', first);
      instruction.modifiers.push_back(mnemonic.substr(first, dot - first));
    }
    instruction.operands = parse_operands(consume_until({";"}));
    expect(";");
    return instruction;
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::size_t index_ = 0;
};

}  // namespace

Module parse_module(std::string_view source) { return Parser(source).parse_module(); }

std::vector<Statement> parse_statements(std::string_view source) {
  return Parser(source).parse_statements();
}

}  // namespace cutune::binary::ptx
