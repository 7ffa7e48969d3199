#include "space/expr/program.h"

#include <algorithm>

#include "space/expr/parser.h"
#include "support/error.h"
#include "support/suggestion.h"

namespace cutune::language {
namespace {

/// `loops` holds the loops that enclose `node`, the innermost last.
void assign_slots(Node& node, std::vector<const Node*>& loops, Program& program) {
  if (node.kind == Node::Kind::variable) {
    const auto loop = std::find_if(loops.rbegin(), loops.rend(),
                                   [&](const Node* outer) { return outer->name == node.name; });
    if (loop != loops.rend()) {
      node.slot = (*loop)->slot;
      return;
    }
    const auto [input, is_new] =
        program.inputs.insert({node.name, {program.slot_count, node.position}});
    if (is_new) ++program.slot_count;
    program.names.insert(node.name);
    node.slot = input->second.slot;
    return;
  }
  const std::size_t enclosing = loops.size();
  for (Node& operand : node.operands) {
    assign_slots(operand, loops, program);
    if (operand.kind != Node::Kind::loop) continue;
    operand.slot = program.slot_count++;
    loops.push_back(&operand);
  }
  loops.resize(enclosing);
}

std::string advice_on_name(const std::string& name, const Scope& scope,
                           std::vector<std::string> known) {
  if (name == "true") return " Write 'True'.";
  if (name == "false") return " Write 'False'.";
  for (const auto& entry : scope) known.push_back(entry.first);
  return format_suggestion(name, known);
}

bool continues_character(unsigned char byte) { return (byte & 0xC0) == 0x80; }

/// The text around `position` on one line, and a caret under it.
std::string excerpt(std::string_view text, std::size_t position) {
  constexpr std::size_t reach = 100;
  const auto character_start = [&](std::size_t byte) {
    while (byte > 0 && byte < text.size() && continues_character(text[byte])) --byte;
    return std::min(byte, text.size());
  };
  const std::size_t begin = character_start(position > reach ? position - reach : 0);
  const std::size_t end = std::max(position, character_start(position + reach));
  const std::string before =
      (begin > 0 ? "..." : "") + std::string(text.substr(begin, position - begin));
  std::string line = fmt::format("{}{}{}", before, text.substr(position, end - position),
                                 end < text.size() ? "..." : "");
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::size_t column = before.size() - std::ranges::count_if(before, continues_character);
  return fmt::format("    {}\n    {}^", line, std::string(column, ' '));
}

}  // namespace

Program::Program(std::string source_text, std::string source_origin)
    : text(std::move(source_text)), origin(std::move(source_origin)) {
  try {
    root = parse(text);
  } catch (const EvaluationError& fault) {
    reject(fault);
  }
  std::vector<const Node*> loops;
  assign_slots(root, loops, *this);
}

Slots Program::bind(const Scope& scope, const std::vector<std::string>& varying) const {
  Slots slots(slot_count);
  for (const auto& [name, input] : inputs) {
    if (std::ranges::find(varying, name) != varying.end()) continue;
    const auto found = scope.find(name);
    if (found == scope.end()) {
      reject({fmt::format("Unknown name '{}'.{}", name, advice_on_name(name, scope, varying)),
              input.position});
    }
    slots[input.slot] = &found->second;
  }
  return slots;
}

void Program::reject(const EvaluationError& fault, const Slots& slots) const {
  std::string values;
  for (const auto& [name, input] : inputs) {
    // A list could be too long to show.
    if (slots.empty() || std::holds_alternative<Value::List>(slots[input.slot]->data)) continue;
    values += fmt::format("{}{} = {}", values.empty() ? "\n    where " : ", ", name,
                          to_text(*slots[input.slot]));
  }
  throw InputError("{}: {}\n{}{}", origin, fault.message, excerpt(text, fault.position.value_or(0)),
                   values);
}

}  // namespace cutune::language
