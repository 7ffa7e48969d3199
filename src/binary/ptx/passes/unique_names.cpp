#include "binary/ptx/passes/unique_names.h"

#include <map>
#include <ranges>

namespace cutune::binary::ptx {
namespace {

/// For each name that a scope declares: the length of its register range, or 0 for a plain name.
using Declarations = std::map<std::string, std::int64_t, std::less<>>;

/// By the order in which the nested scopes open. A label may be used before it is declared.
std::vector<Declarations> collect_declarations(const std::vector<Statement>& body) {
  std::vector<Declarations> scopes;
  std::vector<std::size_t> open_scopes;
  for (const Statement& statement : body) {
    if (const auto* brace = std::get_if<Brace>(&statement)) {
      if (*brace == Brace::close) {
        open_scopes.pop_back();
        continue;
      }
      open_scopes.push_back(scopes.size());
      scopes.emplace_back();
    } else if (open_scopes.empty()) {
      continue;
    } else if (const auto* variable = std::get_if<Variable>(&statement)) {
      scopes[open_scopes.back()][variable->name] = variable->register_count.value_or(0);
    } else if (const auto* label = std::get_if<Label>(&statement)) {
      scopes[open_scopes.back()][label->name] = 0;
    }
  }
  return scopes;
}

bool declares(const Declarations& scope, std::string_view name) {
  if (scope.contains(name)) return true;
  const std::string_view prefix = remove_register_index(name);
  const auto range = scope.find(prefix);
  return range != scope.end() &&
         parse_integer(name.substr(prefix.size())).value_or(INT64_MAX) < range->second;
}

/// A prefix, so that a register's index stays last.
void add_scope_prefix(std::string& name, std::size_t scope_index) {
  name.insert(name.starts_with('%') ? 1 : 0, "$scope" + std::to_string(scope_index) + "_");
}

}  // namespace

std::string_view remove_selector(std::string_view name) { return name.substr(0, name.find('.')); }

std::string_view remove_register_index(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

void make_names_unique(Function& function) {
  if (!function.body) return;
  const std::vector<Declarations> scopes = collect_declarations(*function.body);
  std::vector<std::size_t> open_scopes;
  std::size_t scope_count = 0;
  const auto rename = [&](std::string& name) {
    for (const std::size_t scope : std::views::reverse(open_scopes)) {
      if (!declares(scopes[scope], remove_selector(name))) continue;
      add_scope_prefix(name, scope);
      return;
    }
  };
  for (Statement& statement : *function.body) {
    if (const auto* brace = std::get_if<Brace>(&statement)) {
      if (*brace == Brace::open) open_scopes.push_back(scope_count++);
      if (*brace == Brace::close) open_scopes.pop_back();
    } else if (auto* variable = std::get_if<Variable>(&statement)) {
      rename(variable->name);
    } else if (auto* label = std::get_if<Label>(&statement)) {
      rename(label->name);
    } else if (auto* instruction = std::get_if<Instruction>(&statement)) {
      if (instruction->guard) rename(instruction->guard->text);
      for (Operand& operand : instruction->operands)
        for_each_name(operand, [&](Operand& name) { rename(name.text); });
    }
  }
}

}  // namespace cutune::binary::ptx
