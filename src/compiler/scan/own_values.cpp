#include "compiler/scan/own_values.h"

#include <utility>

#include "compiler/scan/entry_template.h"

namespace cutune::compile {
namespace {

using Kind = SourceValue::Kind;

class ValueCollector {
 public:
  ValueCollector(const Occurrences& occurrences, ValueEvaluator& evaluator)
      : occurrences_(occurrences), evaluator_(evaluator), conditions_(evaluator.get_conditions()) {}

  bool is_empty() const { return value_count_ == 0 && !is_undetermined_; }

  void add_definition(const Definition& definition) {
    const Truth is_active = conditions_.is_active(definition.position);
    const Initializer& initializer = definition.initializer;
    if (is_active == Truth::no) return;
    has_certain_value_ |= is_active == Truth::yes;
    add_value(evaluator_.evaluate_initializer(definition),
              initializer.is_implicit ? "" : spell_tokens(initializer.tokens),
              definition.position.format_location());
  }

  /// Adds what the macro may expand to at `use`.
  void add_macro(const Position& use, const Selection& selection) {
    const MacroState macro = conditions_.get_macro(occurrences_.name, conditions_.get_order(use));
    if (macro.is_defined == Truth::no) return;
    if (macro.body) {
      has_certain_value_ = true;
      return add_value(evaluator_.evaluate_tokens(*macro.body, use), spell_tokens(*macro.body), "");
    }
    // A flag's value may be in effect wherever a conditional definition is not.
    const MacroState flag = conditions_.get_macro(occurrences_.name, 0);
    is_undetermined_ |= conditions_.is_predefined(occurrences_.name) && !flag.body;
    if (flag.body)
      add_value(evaluator_.evaluate_tokens(*flag.body, use), spell_tokens(*flag.body), "");
    if (std::exchange(has_added_branches_, true)) return;
    for (const Definition* definition : selection.tuned) {
      if (definition->kind == Definition::Kind::macro) add_definition(*definition);
    }
  }

  SourceValue get_result() {
    // A single conditional definition does not determine the value when it is skipped.
    if (is_undetermined_ || (value_count_ == 1 && !has_certain_value_))
      result_.kind = Kind::undetermined;
    return result_;
  }

 private:
  void add_value(const std::optional<Number>& number, const std::string& spelling,
                 const std::string& location) {
    const std::string text = number ? number->format_value() : "";
    if (result_.location.empty()) result_.location = location;
    is_undetermined_ |= text.empty() && spelling.empty();
    if (value_count_++ == 0) {
      result_ = {Kind::known, text, spelling, location};
    } else if (text != result_.number || (text.empty() && spelling != result_.spelling)) {
      is_undetermined_ = true;
    }
  }

  const Occurrences& occurrences_;
  ValueEvaluator& evaluator_;
  const Conditions& conditions_;
  SourceValue result_;
  std::size_t value_count_ = 0;
  bool has_certain_value_ = false;
  bool has_added_branches_ = false;
  bool is_undetermined_ = false;
};

SourceValue find_switch_value(const Occurrences& occurrences, const Conditions& conditions) {
  std::set<Truth> states;
  for (const Position& test : occurrences.definition_tests)
    states.insert(conditions.get_macro(occurrences.name, conditions.get_order(test)).is_defined);
  if (states == std::set{Truth::yes}) return {Kind::known, "1", "1"};
  if (states == std::set{Truth::no}) return {Kind::undefined_switch, "0", "0"};
  return {.kind = Kind::undetermined,
          .location = occurrences.definition_tests.front().format_location()};
}

}  // namespace

SourceValue find_own_value(const Occurrences& occurrences, const Selection& selection,
                           bool is_switch, const ScannedProgram& program,
                           ValueEvaluator& evaluator) {
  if (is_switch) return find_switch_value(occurrences, evaluator.get_conditions());
  ValueCollector collector(occurrences, evaluator);
  for (const Definition& parameter : selection.template_parameters) {
    if (!parameter.initializer.tokens.empty()) collector.add_definition(parameter);
  }
  for (const Definition& argument : find_template_arguments(occurrences.name, program))
    collector.add_definition(argument);
  for (const Position& use : selection.macro_uses) collector.add_macro(use, selection);
  bool has_macro = false;
  for (const Definition* definition : selection.tuned) {
    has_macro |= definition->kind == Definition::Kind::macro;
    if (definition->kind == Definition::Kind::constant) collector.add_definition(*definition);
  }
  if (selection.macro_uses.empty() &&
      (has_macro || program.conditions.is_predefined(occurrences.name))) {
    // Only the launch uses the macro, or only a flag defines it.
    const ScannedFile& file = program.files.front();
    const std::string_view text = file.file->text;
    collector.add_macro({&file, text.substr(text.size()), file.code.size()}, selection);
  }
  if (collector.is_empty()) {
    const bool is_only_on_host = occurrences.uses.empty() && occurrences.macro_uses.empty();
    for (const Definition& definition : occurrences.definitions) {
      if (definition.is_host_local ? is_only_on_host : selection.tuned.contains(&definition))
        collector.add_definition(definition);
    }
  }
  SourceValue value = collector.get_result();
  if (value.location.empty() && !selection.tuned.empty())
    value.location = (*selection.tuned.begin())->position.format_location();
  return value;
}

}  // namespace cutune::compile
