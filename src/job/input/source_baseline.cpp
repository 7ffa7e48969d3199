#include "job/input/source_baseline.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "support/error.h"
#include "support/strings.h"

namespace cutune {
namespace {

constexpr const char* origin = "the source's own value";

/// Replaces each expression in braces.
std::string mask_expressions(const TextTemplate& text_template) {
  if (text_template.names().empty()) return text_template.render({});
  std::string text = text_template.text();
  for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{')) {
    const std::size_t close = std::min(text.find('}', open), text.size());
    text.replace(open, close + 1 - open, SourceUsage::varying_text);
  }
  return text;
}

/// Returns an empty list if the values depend on a variable or on the device.
Value::List evaluate_choice(const Choice& choice, const Job& job) {
  const auto is_variable = [&](const std::string& name) {
    return std::ranges::count(job.variables, name, &Named<Choice>::name) > 0;
  };
  if (choice.expression && std::ranges::any_of(choice.expression->names(), is_variable)) return {};
  try {
    const Value value = choice.evaluate({});
    const auto* const list = std::get_if<Value::List>(&value.data);
    return list ? *list : Value::List{value};
  } catch (const InputError&) {
    return {};  // If the expression is invalid, the Instance reports the error.
  }
}

/// For use in `#if`, where a name such as sm_count would count as 0.
std::optional<std::string> get_first_text(const Choice& choice, const Job& job) {
  if (choice.expression && !choice.expression->names().empty() && choice.text != "true" &&
      choice.text != "false")
    return std::nullopt;
  const Value::List values = evaluate_choice(choice, job);
  return values.empty() ? std::nullopt : std::optional(to_text(values.front()));
}

/// Also for C++ literals such as `true` and `0.5f`, which a job holds as text.
std::optional<double> parse_number(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view suffix = text.substr(end - text.data());
  if (error != std::errc() || suffix.find_first_not_of("fFuUlL") != suffix.npos)
    return std::nullopt;
  return number;
}

/// Returns the listed value that equals `own`, so that the baseline is not measured under two
/// spellings.
std::optional<Value> find_listed_value(const SourceValue& own, const Value::List& values) {
  const std::optional<double> number = parse_number(own.number);
  const std::string spelling = compile::replaced(own.spelling, " ", "");
  const auto found = std::ranges::find_if(values, [&](const Value& value) {
    const std::string text = to_text(value);
    return compile::replaced(text, " ", "") == spelling || (number && parse_number(text) == number);
  });
  return found == values.end() ? std::nullopt : std::optional(*found);
}

/// Returns nullopt if the parameter's values are numbers and `own` cannot be evaluated.
std::optional<Value> convert_own_value(const SourceValue& own, const Value::List& values) {
  const auto is_name = [](const Value& value) { return !parse_number(to_text(value)); };
  if (!values.empty() && !own.spelling.empty() && !parse_number(own.spelling) &&
      std::ranges::all_of(values, is_name))
    return Value{own.spelling};
  if (own.number.empty()) return std::nullopt;
  return Expression(own.number, origin).evaluate({});
}

Choice make_choice(const Value& value) {
  if (std::holds_alternative<std::string>(value.data)) return {.text = to_text(value)};
  const auto* const flag = std::get_if<bool>(&value.data);
  return {Expression(flag ? (*flag ? "True" : "False") : to_text(value), origin)};
}

void add_entries(const Job& job, const TextTemplate& entry, std::vector<std::string>& entries) {
  const auto parameter =
      std::ranges::find(job.parameters, entry.text(), &Named<std::vector<Choice>>::name);
  if (parameter == job.parameters.end()) return entries.push_back(mask_expressions(entry));
  for (const Choice& choice : parameter->value) {
    for (const Value& value : evaluate_choice(choice, job)) entries.push_back(to_text(value));
  }
}

}  // namespace

SourceUsage get_source_usage(std::span<const Job> jobs) {
  const Job& job = jobs.front();
  SourceUsage usage{.flags = std::vector<std::string>()};
  for (const Job& each : jobs.first(job.captured ? jobs.size() : 1)) {
    if (each.entry) add_entries(each, *each.entry, usage.entries);
  }
  for (const TextTemplate& flag : job.flags) usage.flags->push_back(mask_expressions(flag));
  for (const auto& [name, choice] : job.baseline)
    usage.baseline_values[name] = get_first_text(choice, job);
  for (const auto& [name, choices] : job.parameters) {
    if (!choices.empty()) usage.first_values[name] = get_first_text(choices.front(), job);
  }
  // The source's defaults are those that apply when Kernel Tuner's marker is not defined.
  for (const auto& macro : job.macros) {
    if (macro.name != "kernel_tuner") usage.baseline_values[macro.name] = std::nullopt;
  }
  return usage;
}

void complete_baseline(Job& job, const Source& source) {
  std::vector<std::string> assignments;
  for (const auto& [name, choices] : job.parameters) {
    const SourceValue own = source.get_own_value(name);
    if (own.kind == SourceValue::Kind::absent ||
        std::ranges::count(job.baseline, name, &Named<Choice>::name) > 0)
      continue;
    Value::List values;
    for (const Choice& choice : choices) {
      const Value::List evaluated = evaluate_choice(choice, job);
      values.insert(values.end(), evaluated.begin(), evaluated.end());
    }
    std::optional<Value> value;
    if (own.kind != SourceValue::Kind::undetermined) {
      value = find_listed_value(own, values);
      if (!value && (own.kind == SourceValue::Kind::undefined_switch || job.baseline_is_a_hint))
        continue;
      if (!value) value = convert_own_value(own, values);
    }
    if (value) {
      job.baseline.push_back({name, make_choice(*value)});
      assignments.push_back(fmt::format("{}={}", name, to_text(*value)));
    } else {
      job.assumptions.push_back(fmt::format(
          "the first value of {0} in the baseline, since the source's own{1} cannot be determined "
          "(--baseline {0}=... sets it)",
          name, own.location.empty() ? "" : " at " + own.location));
    }
  }
  if (!assignments.empty()) {
    job.assumptions.push_back(
        fmt::format("the source's own {} in the baseline", fmt::join(assignments, ", ")));
  }
}

}  // namespace cutune
