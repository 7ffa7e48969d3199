#include "compiler/scan/value_evaluator.h"

#include "compiler/scan/name_lookup.h"

namespace cutune::compile {
namespace {

// Each name costs one pass over the source.
constexpr std::size_t max_name_count = 200;
constexpr int max_depth = 32;

}  // namespace

std::optional<Number> ValueEvaluator::evaluate_tokens(std::span<const Token> tokens,
                                                      const Position& position) {
  if (depth_ > max_depth) return std::nullopt;
  ++depth_;
  const std::optional<Number> number = evaluate_expression(
      conditions_.expand_macros(tokens, conditions_.get_order(position)),
      [&](std::span<const Token> name) { return evaluate_name(name, position); });
  --depth_;
  return number;
}

std::optional<Number> ValueEvaluator::evaluate_initializer(const Definition& definition) {
  const Initializer& initializer = definition.initializer;
  if (!initializer.is_implicit) return evaluate_tokens(initializer.tokens, definition.position);
  std::optional<Number> number = Number{find_number_type("int")};
  if (!initializer.tokens.empty())
    number = evaluate_tokens(initializer.tokens, definition.position);
  if (!number || __builtin_add_overflow(number->integer, initializer.offset, &number->integer))
    return std::nullopt;
  return number;
}

std::optional<Number> ValueEvaluator::evaluate_constant(const std::string& name,
                                                        const Definition& constant) {
  // The empty entry ends a cycle.
  const auto [entry, is_new] = constants_.try_emplace(&constant);
  if (!is_new) return entry->second;
  std::optional<Number> number;
  const auto given = program_.usage.baseline_values.find(name);
  if (given == program_.usage.baseline_values.end()) {
    number = evaluate_initializer(constant);
  } else if (const std::optional<std::string>& text = given->second) {
    const Tokens tokens = scan(*text).code;
    number = evaluate_tokens(tokens.between(0, tokens.size()), constant.position);
  }
  if (number && constant.initializer.type != "auto" && !constant.initializer.is_enumerator) {
    const NumberType* const type = find_number_type(constant.initializer.type);
    number = type ? convert_number(*number, *type) : std::nullopt;
  }
  return entry->second = number;
}

std::optional<Number> ValueEvaluator::evaluate_name(std::span<const Token> name,
                                                    const Position& position) {
  const std::string word(name.back().text);
  if (!occurrences_.contains(word)) {
    if (occurrences_.size() >= max_name_count) return std::nullopt;
    occurrences_[word] = find_occurrences(word, program_);
  }
  const Occurrences& occurrences = occurrences_.at(word);
  const Qualifier qualifier = parse_qualifier(name.first(name.size() - 1));
  const bool is_shadowed = qualifier.is_empty() && occurrences.is_shadowed(position);
  std::optional<Number> result;
  for (const Definition* constant :
       NameLookup(occurrences, program_).find_constants(position, qualifier)) {
    if (conditions_.is_active(constant->position) == Truth::no) continue;
    if (is_shadowed && !constant->is_local()) return std::nullopt;
    const std::optional<Number> number = evaluate_constant(word, *constant);
    if (!number || (result && result->format_value() != number->format_value()))
      return std::nullopt;
    result = number;
  }
  return result;
}

}  // namespace cutune::compile
