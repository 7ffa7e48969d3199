#include "compiler/scan/occurrences.h"

#include "support/strings.h"

namespace cutune::compile {
namespace {

class OccurrenceReader {
 public:
  OccurrenceReader(const ScannedFile& file, const ScannedProgram& program, Occurrences& found)
      : file_(file), program_(program), found_(found), name_(found.name), shadowed_(file.code) {}

  void read_file() {
    for (std::size_t i = 0; i < file_.directives.size(); ++i) read_directive(i);
    shadow_declaring_templates();
    for (std::size_t i = 0; i < file_.code.size(); ++i) {
      if (file_.code[i].is(name_) && !shadowed_.contains(i)) read_mention(i);
    }
    std::erase_if(found_.uses, [&](const Position& use) {
      return use.file == &file_ && shadowed_.contains(use.index);
    });
  }

 private:
  void add_shadowed_range(std::size_t first, std::size_t last) {
    found_.shadowed_ranges.push_back({&file_, first, last});
    shadowed_.add(first, last + 1);
  }

  void read_directive(std::size_t index) {
    const Directive& directive = file_.directives[index];
    const Tokens& words = directive.operands;
    const Position position{&file_, directive.text, directive.next_token};
    if ((directive.name == "define" || directive.name == "undef") && words[0].is(name_))
      return read_own_definition(directive, position);
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (!words[i].is(name_)) continue;
      if (directive.name == "define") found_.macro_uses.push_back({&directive, i});
      if (directive.name == "pragma") found_.uses.push_back(position);
      if (!directive.continues_condition() &&
          !(directive.opens_condition() && program_.is_compiled(position)))
        continue;
      const bool tests_definition = directive.name.ends_with("def") || words[i - 1].is("defined") ||
                                    (words[i - 1].is("(") && words[i - 2].is("defined"));
      if (!tests_definition) found_.value_tests.push_back(position);
      if (tests_definition && !guards_only_its_default(index))
        found_.definition_tests.push_back(position);
    }
  }

  void read_own_definition(const Directive& directive, const Position& position) {
    if (directive.name == "undef") {
      found_.undefinitions.push_back(position);
    } else if (!directive.is_function_like()) {
      found_.definitions.push_back(
          {.kind = Definition::Kind::macro,
           .position = position,
           .initializer = {.tokens = directive.operands.between(1, directive.operands.size())}});
    } else if (program_.is_compiled(position)) {
      found_.function_like_macro = position;
    }
  }

  /// `#ifndef NAME`, `#define NAME ...`, `#endif`.
  bool guards_only_its_default(std::size_t index) const {
    const auto lines = std::span(file_.directives).subspan(index);
    return lines.size() >= 3 && lines[1].name == "define" && lines[1].operands[0].is(name_) &&
           lines[2].name == "endif" && lines[2].next_token == lines[0].next_token;
  }

  void shadow_declaring_templates() {
    const Tokens& code = file_.code;
    for (const Declaration& declaration : file_.declarations) {
      for (std::size_t i = declaration.first; i < declaration.last && !code[i].is("{"); ++i) {
        if (!code[i].is("template") || !code[i + 1].is("<")) continue;
        const auto is_it = [&](std::size_t name) { return code[name].is(name_); };
        if (std::ranges::any_of(parameter_names(code, i + 1), is_it)) {
          add_shadowed_range(i, declaration.last);
          found_.is_template_parameter = true;
          break;
        }
        i = code.closing(i + 1);
      }
    }
  }

  void read_mention(std::size_t index) {
    const ScopeIndex& surroundings = program_.surroundings.at(&file_);
    const Declaration* function = surroundings.function_around(index);
    // parse_declarations mistakes `constexpr int A(1), B(2);` for a prototype.
    if (function && !file_.code[function->last].is("}") &&
        index > file_.code.closing(function->parameters))
      function = nullptr;
    const IdentifierOccurrence mention =
        classify_mention(file_.code, index, {function, program_.constants});
    const Position position{&file_, file_.code[index].text, index};
    if (mention.kind == IdentifierOccurrence::Kind::use) return found_.uses.push_back(position);
    const bool is_host_local = function && runs_only_on_host(*function);
    if (is_host_local) add_shadowed_range(function->name, function->last);
    if (mention.kind == IdentifierOccurrence::Kind::constant) {
      Definition definition{Definition::Kind::constant, position, mention.initializer,
                            is_host_local};
      if (function) set_block(definition, *function);
      found_.definitions.push_back(std::move(definition));
    } else if (!is_host_local && program_.is_compiled(position)) {
      if (function) add_shadowed_range(function->name, function->last);
      found_.is_outer_variable |= function == nullptr;
      if (function ? mention.looks_like_a_setting : !surroundings.is_in_record(index))
        found_.variable = position;
    }
  }

  void set_block(Definition& definition, const Declaration& function) const {
    const Tokens& code = file_.code;
    definition.block_first = function.name;
    definition.block_last = function.last;
    // An enumerator's block is the one around its enumeration.
    int depth = definition.initializer.is_enumerator ? 1 : 0;
    for (std::size_t i = definition.position.index; i-- > function.name;) {
      if (code[i].is("}")) ++depth;
      if (!code[i].is("{") || depth-- > 0) continue;
      definition.block_first = i;
      definition.block_last = code.closing(i);
      return;
    }
  }

  bool runs_only_on_host(const Declaration& function) const {
    return std::ranges::none_of(function.specifiers(file_.code), [&](const Token& token) {
      return token.is_any({"__global__", "__device__", "constexpr", "consteval"}) ||
             program_.macros.contains(token.text) || contains(token.text, "DEVICE");
    });
  }

  const ScannedFile& file_;
  const ScannedProgram& program_;
  Occurrences& found_;
  const std::string& name_;
  TokenSet shadowed_;
};

}  // namespace

bool Occurrences::is_shadowed(const Position& position) const {
  return std::ranges::any_of(shadowed_ranges, [&](const ShadowedRange& range) {
    return range.file == position.file && range.first <= position.index &&
           position.index <= range.last;
  });
}

Occurrences find_occurrences(const std::string& name, const ScannedProgram& program) {
  Occurrences found{.name = name};
  if (!program.words.contains(name)) return found;
  for (const ScannedFile& file : program.files) OccurrenceReader(file, program, found).read_file();
  return found;
}

}  // namespace cutune::compile
