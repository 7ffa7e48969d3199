#include "compiler/scan/parameters.h"

#include "compiler/scan/own_values.h"
#include "support/error.h"

namespace cutune::compile {
namespace {

using Kind = Definition::Kind;

class Router {
 public:
  Router(const Occurrences& occurrences, const ScannedProgram& program,
         const MacroEnvironment& environment, ValueEvaluator& evaluator)
      : name_(occurrences.name),
        occurrences_(occurrences),
        program_(program),
        environment_(environment),
        evaluator_(evaluator),
        selection_(select_definitions(occurrences, program)) {}

  void route_parameter(Source::Contents& contents) {
    const bool is_predefined = needs_predefinition();
    const SubstitutionKind route =
        choose_route(is_predefined, contents.has_computed_include || program_.might_paste(name_));
    contents.routes[name_] = route;
    contents.own_values[name_] = find_own_value(
        occurrences_, selection_, route == SubstitutionKind::macro_if_true, program_, evaluator_);
    if (route == SubstitutionKind::unused) return;
    if (is_predefined) contents.predefined_types[name_] = get_predefined_type();
    for (const Definition& definition : occurrences_.definitions) edit_definition(definition);
    if (route != SubstitutionKind::constant) add_macro_scopes(is_predefined);
  }

 private:
  bool is_tuned(const Definition& definition) const {
    return selection_.tuned.contains(&definition);
  }

  bool has_definition(Kind kind) const {
    return std::ranges::any_of(occurrences_.definitions, [&](const Definition& definition) {
      return definition.kind == kind && !definition.is_host_local &&
             program_.is_compiled(definition.position);
    });
  }

  /// Whether a condition around `definition` uses one of `names`, or tests whether tuning is
  /// active.
  bool is_guarded_by(const Definition& definition, const Names& names) const {
    const auto is_guard = [&](const Token& token) {
      return token.is("kernel_tuner") || names.contains(token.text);
    };
    for (const Conditional* conditional : program_.conditions.get_enclosing(definition.position)) {
      for (const Directive* branch : conditional->branches) {
        if (std::ranges::any_of(branch->operands, is_guard)) return true;
      }
    }
    return false;
  }

  /// Whether the macro must be defined before the first line, as by -D, because the source's own
  /// definitions may all be skipped.
  bool needs_predefinition() const {
    if (selection_.has_undeclared_use || environment_.predefined.contains(name_)) return true;
    bool has_constant = false;
    bool may_be_skipped = false;
    for (const Definition* definition : selection_.tuned) {
      if (!program_.is_compiled(definition->position)) continue;
      const bool is_macro = definition->kind == Kind::macro;
      if (is_macro ? program_.conditions.is_active(definition->position) == Truth::yes
                   : is_unconditional(*definition, name_, program_))
        return false;
      has_constant |= !is_macro;
      may_be_skipped |= is_macro || is_guarded_by(*definition, environment_.varying);
    }
    return may_be_skipped || !has_constant;
  }

  SubstitutionKind choose_route(bool is_predefined, bool has_unseen_uses) const {
    if (const auto& macro = occurrences_.function_like_macro) {
      throw InputError("{}: '{}' is a macro with arguments here, so a value cannot replace it",
                       macro->format_location(), name_);
    }
    const bool is_tested = !occurrences_.definition_tests.empty();
    const bool is_in_condition = is_tested || !occurrences_.value_tests.empty();
    const bool is_defined = has_definition(Kind::macro) || has_definition(Kind::constant);
    if (!is_defined && !is_in_condition) {
      if (occurrences_.variable && !occurrences_.is_template_parameter) {
        throw InputError(
            "{}: '{}' is a variable here, so the tuned value could not take effect. Make it "
            "constexpr, or give the parameter another name.",
            occurrences_.variable->format_location(), name_);
      }
      if (occurrences_.is_outer_variable) return SubstitutionKind::unused;
    }
    const auto is_compiled = [&](const Position& use) { return program_.is_compiled(use); };
    const bool is_read_elsewhere =
        !occurrences_.macro_uses.empty() || !occurrences_.value_tests.empty();
    if (is_tested && !is_read_elsewhere && !has_definition(Kind::constant) &&
        std::ranges::none_of(occurrences_.uses, is_compiled))
      return SubstitutionKind::macro_if_true;
    if (!has_unseen_uses) {
      const bool is_read = is_read_elsewhere || !occurrences_.uses.empty();
      const bool is_another_name = is_defined && selection_.tuned.empty() &&
                                   !selection_.has_undeclared_use && !is_in_condition;
      if (!is_read || is_another_name) return SubstitutionKind::unused;
    }
    const bool has_macro =
        std::ranges::count(occurrences_.definitions, Kind::macro, &Definition::kind) > 0;
    return is_predefined || has_macro ? SubstitutionKind::macro : SubstitutionKind::constant;
  }

  /// Whether the preprocessor evaluates the macro, where a cast would be a syntax error.
  bool is_read_by_preprocessor() const {
    const Names users = find_macro_users(program_.files, {name_});
    const auto is_user = [&](const Token& token) { return users.contains(token.text); };
    for (const ScannedFile& file : program_.files) {
      for (const Directive& directive : file.directives) {
        const Tokens& words = directive.operands;
        if (directive.name != "if" && directive.name != "elif") continue;
        for (std::size_t i = 0; i < words.size(); ++i) {
          if (is_user(words[i]) && !words[i - 1].is("defined") && !words[i - 2].is("defined"))
            return true;
        }
      }
    }
    return false;
  }

  /// The type of the expression `tokens`; empty if a plain literal has it, or must suffice.
  std::string deduce_type(std::span<const Token> tokens, const Position& position) const {
    if (const auto number = evaluator_.evaluate_tokens(tokens, position))
      return number->type->name == "int" ? "" : std::string(number->type->name);
    const bool is_expression =
        !tokens.empty() && !contains_any(tokens, {"@", "%", "$", ";"}) && !tokens.front().is("{");
    const bool may_be_pasted = tokens.size() == 1 && program_.words.contains("##");
    if (!is_expression || may_be_pasted || is_read_by_preprocessor()) return "";
    return fmt::format("decltype(cutune_decay(({})))", spell_tokens(tokens));
  }

  std::string get_type(const Definition& definition) const {
    const Initializer& initializer = definition.initializer;
    if (definition.kind == Kind::macro || initializer.type == "auto")
      return deduce_type(initializer.tokens, definition.position);
    const NumberType* const known = find_number_type(initializer.type);
    if (!known) return occurrences_.value_tests.empty() ? initializer.type : "";
    return known->name == "int" ? "" : std::string(known->name);
  }

  /// The type that the name has in the definition that the predefined macro replaces.
  std::string get_predefined_type() const {
    const Conditions& untuned = evaluator_.get_conditions();
    const ScannedFile& file = program_.files.front();
    if (const auto body = untuned.get_macro(name_, 0).body;
        body && environment_.predefined.contains(name_))
      return deduce_type(*body, {&file, std::string_view(file.file->text).substr(0, 0)});
    const Definition* chosen = nullptr;
    for (const Definition* definition : selection_.tuned) {
      if (untuned.is_active(definition->position) == Truth::no) continue;
      if (chosen && is_guarded_by(*chosen, {name_})) check_same_type(*chosen, *definition);
      if (!chosen) chosen = definition;
    }
    for (const Definition* definition : selection_.tuned) {
      if (!chosen && is_guarded_by(*definition, environment_.varying)) chosen = definition;
    }
    return chosen ? get_type(*chosen) : "";
  }

  void check_same_type(const Definition& first, const Definition& second) const {
    const std::string first_type = get_type(first);
    const std::string second_type = get_type(second);
    if (first_type == second_type || first_type.starts_with("decltype") ||
        second_type.starts_with("decltype") || !is_guarded_by(second, {name_}))
      return;
    throw InputError(
        "{}: the default of '{}' has another type here than at {}, and which one applies cannot be "
        "determined. Give both the same type.",
        first.position.format_location(), name_, second.position.format_location());
  }

  void add_edit(const ScannedFile& file, Edit::Kind kind, std::string_view text,
                std::string argument = "") const {
    file.file->edits.push_back({kind, text, std::move(argument), name_});
  }

  void edit_definition(const Definition& definition) const {
    const auto& [file, text, index] = definition.position;
    const Initializer& initializer = definition.initializer;
    if (definition.kind == Kind::macro) {
      if (is_tuned(definition))
        return add_edit(*file, Edit::Kind::define_macro, text, get_type(definition));
      return add_edit(*file, Edit::Kind::keep_macro, text, spell_tokens(initializer.tokens));
    }
    if (!is_tuned(definition)) return;
    if (initializer.is_implicit)
      return add_edit(*file, Edit::Kind::append_value, text.substr(text.size()));
    add_edit(*file, Edit::Kind::set_value,
             {initializer.tokens.front().text.begin(), initializer.tokens.back().text.end()},
             initializer.type == "auto" ? get_type(definition) : "");
  }

  void hide_macro(const ScannedFile& file, std::size_t first, std::size_t last) const {
    const std::string_view text = file.code.text(first, last);
    add_edit(file, Edit::Kind::hide_macro, text.substr(0, 0));
    add_edit(file, Edit::Kind::show_macro, text.substr(text.size()));
  }

  /// Hides the macro at every token at which the name means something else.
  void add_macro_scopes(bool is_predefined) const {
    for (const auto& [file, first, last] : occurrences_.shadowed_ranges)
      hide_macro(*file, first, last);
    for (const Position& undefinition : occurrences_.undefinitions) {
      // With no definition of the source's own, an `#undef` could only discard the tuned value.
      add_edit(
          *undefinition.file,
          occurrences_.definitions.empty() ? Edit::Kind::remove_text : Edit::Kind::undefine_macro,
          undefinition.text);
    }
    if (!is_predefined) return;
    for (const Position& use : selection_.other_uses) {
      if (!is_in_local_scope(use)) hide_macro(*use.file, use.index, use.index);
    }
    for (const Definition& definition : occurrences_.definitions) {
      const auto& [file, text, index] = definition.position;
      if (definition.kind == Kind::macro || definition.is_host_local) continue;
      if (definition.is_local()) {
        hide_macro(*file, index, definition.block_last);
      } else if (is_tuned(definition)) {
        add_edit(*file, Edit::Kind::undefine_macro, text.substr(0, 0));
      } else {
        hide_macro(*file, index, index);
      }
    }
  }

  bool is_in_local_scope(const Position& use) const {
    return std::ranges::any_of(occurrences_.definitions, [&](const Definition& definition) {
      return definition.position.file == use.file && definition.position.index < use.index &&
             use.index <= definition.block_last;
    });
  }

  const std::string& name_;
  const Occurrences& occurrences_;
  const ScannedProgram& program_;
  const MacroEnvironment& environment_;
  ValueEvaluator& evaluator_;
  const Selection selection_;
};

/// The macros of the baseline's compile, other than those that the source defines itself.
MacroEnvironment make_baseline_environment(MacroEnvironment environment, const SourceUsage& usage,
                                           const std::deque<Occurrences>& parameters) {
  environment.varying.clear();
  for (const Occurrences& parameter : parameters) {
    const std::string& name = parameter.name;
    const auto given = usage.baseline_values.find(name);
    const auto first = usage.first_values.find(name);
    const bool is_given = given != usage.baseline_values.end();
    if (is_given) environment.overridden[name] = given->second;
    const bool has_own_value = !parameter.definitions.empty();
    const bool is_switch = !parameter.definition_tests.empty() && parameter.value_tests.empty();
    if (is_given ? has_own_value && !environment.predefined.contains(name)
                 : has_own_value || environment.predefined.contains(name) ||
                       first == usage.first_values.end() || is_switch)
      continue;
    const std::optional<std::string>& value = is_given ? given->second : first->second;
    environment.predefined[name] = value;
    if (is_switch && (value == "0" || value == "false")) environment.predefined.erase(name);
  }
  return environment;
}

}  // namespace

void resolve_substitutions(const std::deque<ScannedFile>& files, const SourceUsage& usage,
                           const MacroEnvironment& environment, Source::Contents& contents) {
  if (environment.varying.empty()) return;
  const ScannedProgram program(files, contents, usage, environment);
  std::deque<Occurrences> parameters;
  for (const std::string& name : environment.varying)
    parameters.push_back(find_occurrences(name, program));
  ValueEvaluator evaluator(program, make_baseline_environment(environment, usage, parameters));
  for (const Occurrences& parameter : parameters)
    Router(parameter, program, environment, evaluator).route_parameter(contents);
}

}  // namespace cutune::compile
