#include "compiler/scan/selection.h"

#include "compiler/scan/entry_template.h"
#include "compiler/scan/name_lookup.h"
#include "support/error.h"

namespace cutune::compile {
namespace {

using Kind = Definition::Kind;

class Selector {
 public:
  Selector(const Occurrences& occurrences, const ScannedProgram& program)
      : occurrences_(occurrences),
        program_(program),
        conditions_(program.conditions),
        lookup_(occurrences, program) {
    for (const Position& undefinition : occurrences.undefinitions) {
      if (is_unconditional_undefinition(undefinition))
        undefinition_orders_.push_back(conditions_.get_order(undefinition));
    }
  }

  Selection select_all() {
    selection_.template_parameters = find_template_parameters(occurrences_.name, program_);
    if (occurrences_.definitions.empty()) return std::move(selection_);
    for (const Position& use : occurrences_.uses) resolve_use(use, get_qualifier(use), true);
    resolve_uses_through_macros();
    for (const auto* tests : {&occurrences_.definition_tests, &occurrences_.value_tests}) {
      for (const Position& test : *tests) select_macros(test);
    }
    const bool is_unreached = selection_.tuned.empty() && !selection_.has_undeclared_use;
    const auto has_default = [](const Definition& each) {
      return !each.initializer.tokens.empty();
    };
    if (is_unreached && std::ranges::none_of(selection_.template_parameters, has_default))
      select_outer_definitions();
    deselect_unrelated_to_template();
    if (const auto conflict = find_conflict()) {
      if (!is_unreached) throw_conflict_error(conflict->first, conflict->second);
      selection_.tuned.clear();
    }
    collect_other_uses();
    // These definitions take effect only if the flags of a compile differ from the job's.
    for (const Definition& definition : occurrences_.definitions) {
      if (!program_.is_compiled(definition.position) && !definition.is_host_local)
        selection_.tuned.insert(&definition);
    }
    return std::move(selection_);
  }

 private:
  static Qualifier get_qualifier(const Position& use) {
    return use.text.starts_with('#') ? Qualifier{}
                                     : parse_qualifier(use.file->code.between(0, use.index));
  }

  /// `#ifdef NAME` around the `#undef` makes no difference.
  bool is_unconditional_undefinition(const Position& position) const {
    if (conditions_.is_active(position) != Truth::unknown) return program_.is_compiled(position);
    const auto enclosing = conditions_.get_enclosing(position);
    if (enclosing.empty()) return false;
    const Directive& test = *enclosing.front()->branches.front();
    return test.name == "ifdef" && test.operands[0].is(occurrences_.name) &&
           conditions_.is_active(enclosing.front()->position) == Truth::yes;
  }

  /// Each `#undef` ends one macro's scope and starts the next.
  std::ptrdiff_t get_macro_scope(const Position& position) const {
    const std::size_t order = conditions_.get_order(position);
    return std::ranges::count_if(undefinition_orders_, [&](std::size_t at) { return at < order; });
  }

  /// Returns whether the macro is defined at `use`.
  Truth select_macros(const Position& use) {
    Truth is_defined = Truth::no;
    for (const Definition& definition : occurrences_.definitions) {
      const Position& position = definition.position;
      if (definition.kind != Kind::macro || !program_.is_compiled(position) ||
          conditions_.get_order(position) >= conditions_.get_order(use) ||
          get_macro_scope(position) != get_macro_scope(use))
        continue;
      selection_.tuned.insert(&definition);
      const bool is_certain = is_unconditional(definition, occurrences_.name, program_);
      is_defined = std::max(is_defined, is_certain ? Truth::yes : Truth::unknown);
    }
    if (is_defined != Truth::no) selection_.macro_uses.push_back(use);
    return is_defined;
  }

  bool is_in_own_initializer(const Position& use) const {
    return std::ranges::any_of(occurrences_.definitions, [&](const Definition& definition) {
      const auto tokens = definition.initializer.tokens;
      return definition.position.file == use.file && !tokens.empty() &&
             tokens.front().text.data() <= use.text.data() &&
             use.text.data() <= tokens.back().text.data();
    });
  }

  /// Such as `using config::TILE;`, whose effect the lookup does not model.
  static bool is_using_declaration(const Position& use) {
    const Tokens& code = use.file->code;
    std::size_t first = use.index;
    while (code[first - 1].is("::") && code[first - 2].is_word()) first -= 2;
    return first < use.index && code[first - 1].is("using");
  }

  void resolve_use(const Position& use, const Qualifier& qualifier, bool is_direct) {
    if (!program_.is_compiled(use) || is_in_own_initializer(use) ||
        !(program_.is_reachable(use) || is_using_declaration(use)))
      return;
    const Truth is_macro = select_macros(use);
    if (is_macro == Truth::yes) return;
    const std::vector<const Definition*> constants = lookup_.find_constants(use, qualifier);
    for (const Definition* constant : constants) {
      if (!constant->is_host_local) selection_.tuned.insert(constant);
    }
    if (is_macro != Truth::no || !constants.empty() || !qualifier.is_empty() ||
        occurrences_.is_outer_variable)
      return;
    selection_.has_undeclared_use = true;
    if (is_direct) undeclared_use_ = use;
  }

  /// A use in a macro's body takes its meaning from where the macro is expanded.
  void resolve_uses_through_macros() {
    std::map<Qualifier, Names> macros_by_qualifier;
    for (const auto& [directive, index] : occurrences_.macro_uses) {
      macros_by_qualifier[parse_qualifier(directive->operands.between(1, index))].emplace(
          directive->operands[0].text);
    }
    for (const auto& [qualifier, macros] : macros_by_qualifier) {
      Names users = find_macro_users(program_.files, macros);
      users.erase(occurrences_.name);
      const auto is_user = [&](const Token& token) { return users.contains(token.text); };
      for (const ScannedFile& file : program_.files) {
        for (std::size_t i = 0; i < file.code.size(); ++i) {
          const Position use{&file, file.code[i].text, i};
          if (is_user(file.code[i]) && !occurrences_.is_shadowed(use))
            resolve_use(use, qualifier, false);
        }
        for (const Directive& directive : file.directives) {
          if (directive.name == "define" || std::ranges::none_of(directive.operands, is_user))
            continue;
          const Position use{&file, directive.text, directive.next_token};
          if (directive.name == "pragma") resolve_use(use, qualifier, false);
          if (directive.name == "if" || directive.name == "elif") select_macros(use);
        }
      }
    }
  }

  /// The launch may use a parameter that no entry does, and `##` may form uses that the scan does
  /// not detect.
  void select_outer_definitions() {
    for (const Definition& definition : occurrences_.definitions) {
      if (!definition.is_local() && program_.is_compiled(definition.position))
        selection_.tuned.insert(&definition);
    }
  }

  /// An entry with a template parameter of this name refers to that parameter, not a helper's
  /// constant.
  void deselect_unrelated_to_template() {
    for (const Definition& parameter : selection_.template_parameters) {
      if (parameter.position.text != occurrences_.name) continue;
      const std::string path = get_enclosing_scope(parameter.position, program_).path;
      std::erase_if(selection_.tuned, [&](const Definition* definition) {
        return definition->kind == Kind::constant &&
               (definition->is_local() ||
                !path.starts_with(get_enclosing_scope(definition->position, program_).path));
      });
    }
  }

  bool are_alternatives(const Definition& first, const Definition& second) const {
    if (conditions_.are_exclusive(first.position, second.position)) return true;
    if (first.kind == Kind::constant && second.kind == Kind::constant) {
      return first.block_first == second.block_first &&
             (!first.is_local() || first.position.file == second.position.file) &&
             get_enclosing_scope(first.position, program_) ==
                 get_enclosing_scope(second.position, program_);
    }
    if (get_macro_scope(first.position) != get_macro_scope(second.position)) return false;
    if (first.kind == second.kind) return true;
    // A constant cannot be declared while the macro is defined, so only one of them is compiled.
    const Definition& macro = first.kind == Kind::macro ? first : second;
    const Definition& constant = first.kind == Kind::macro ? second : first;
    return conditions_.get_order(macro.position) < conditions_.get_order(constant.position) ||
           conditions_.is_active(constant.position) != Truth::yes;
  }

  std::optional<std::pair<Position, Position>> find_conflict() const {
    std::vector<const Definition*> earlier;
    for (const Definition* definition : selection_.tuned) {
      const Initializer& value = definition->initializer;
      if (undeclared_use_ && definition->is_local())
        return std::pair(definition->position, *undeclared_use_);
      for (const Definition& parameter : selection_.template_parameters) {
        const auto tokens = parameter.initializer.tokens;
        if (parameter.position.text == occurrences_.name && !tokens.empty() &&
            !contains_any(tokens, {occurrences_.name}) && !value.is_same_as(parameter.initializer))
          return std::pair(definition->position, parameter.position);
      }
      for (const Definition* other : earlier) {
        if (!value.is_same_as(other->initializer) && !are_alternatives(*other, *definition))
          return std::pair(other->position, definition->position);
      }
      earlier.push_back(definition);
    }
    return std::nullopt;
  }

  [[noreturn]] void throw_conflict_error(const Position& first, const Position& second) const {
    const bool has_several_entries = program_.usage.entries.empty() && program_.entries.size() > 1;
    throw InputError(
        "{}: '{}' here is not the same constant as at {}, and tuning both would change the "
        "program. Rename the one that is not the parameter{}.",
        first.format_location(), occurrences_.name, second.format_location(),
        has_several_entries ? ", or choose one kernel with --entry" : "");
  }

  void collect_other_uses() {
    const auto is_tuned = [&](const Definition* each) { return selection_.tuned.contains(each); };
    const auto is_tuned_macro = [](const Definition* each) { return each->kind == Kind::macro; };
    const bool has_macro =
        selection_.has_undeclared_use || std::ranges::any_of(selection_.tuned, is_tuned_macro);
    for (const Position& use : occurrences_.uses) {
      if (use.text.starts_with('#')) continue;
      const Qualifier qualifier = get_qualifier(use);
      const std::vector<const Definition*> constants = lookup_.find_constants(use, qualifier);
      if (constants.empty() || std::ranges::any_of(constants, is_tuned)) continue;
      // The macro, where it is defined, takes precedence over every constant.
      const auto is_this_use = [&](const Position& each) {
        return each.text.data() == use.text.data();
      };
      if (!has_macro || std::ranges::none_of(selection_.macro_uses, is_this_use))
        selection_.other_uses.push_back(use);
    }
  }

  const Occurrences& occurrences_;
  const ScannedProgram& program_;
  const Conditions& conditions_;
  const NameLookup lookup_;
  std::vector<std::size_t> undefinition_orders_;
  std::optional<Position> undeclared_use_;
  Selection selection_;
};

}  // namespace

Selection select_definitions(const Occurrences& occurrences, const ScannedProgram& program) {
  return Selector(occurrences, program).select_all();
}

bool is_unconditional(const Definition& definition, std::string_view name,
                      const ScannedProgram& program) {
  const Conditions& conditions = program.conditions;
  if (conditions.is_active(definition.position) == Truth::yes) return true;
  const auto enclosing = conditions.get_enclosing(definition.position);
  if (enclosing.empty() || enclosing.front()->branches.size() != 1) return false;
  const Directive& guard = *enclosing.front()->branches.front();
  std::string test(guard.name);
  for (const Token& token : guard.operands) {
    if (!token.is_any({"(", ")"})) test.append(" ").append(token.text);
  }
  return (test == fmt::format("ifndef {}", name) || test == fmt::format("if ! defined {}", name)) &&
         conditions.is_active(enclosing.front()->position) == Truth::yes;
}

}  // namespace cutune::compile
