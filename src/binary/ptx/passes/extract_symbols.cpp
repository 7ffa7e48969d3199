#include "binary/ptx/passes/extract_symbols.h"

#include <algorithm>
#include <map>

#include "binary/ptx/lexer.h"

namespace cutune::binary::ptx {
namespace {

void add_names(const Operand& operand, SymbolSet& names) {
  if (operand.kind == Operand::Kind::name) names.insert(operand.text);
  if (operand.kind == Operand::Kind::expression) names.merge(find_identifiers(operand.text));
  for (const Operand& item : operand.items) add_names(item, names);
}

SymbolSet find_names(const Item& item) {
  if (const auto* variable = std::get_if<Variable>(&item))
    return find_identifiers(variable->initializer);
  SymbolSet names;
  const auto* function = std::get_if<Function>(&item);
  if (!function || !function->body) return names;
  for (const Statement& statement : *function->body) {
    if (const auto* instruction = std::get_if<Instruction>(&statement)) {
      for (const Operand& operand : instruction->operands) add_names(operand, names);
    } else if (const auto* directive = std::get_if<Directive>(&statement)) {
      if (directive->name == "calltargets") names.merge(find_identifiers(directive->text));
    }
  }
  return names;
}

bool has_debugging_tables(const Module& module) {
  return std::ranges::any_of(module.items, [](const Item& item) {
    const auto* directive = std::get_if<Directive>(&item);
    return directive && directive->name == "target" && directive->text.contains("debug");
  });
}

}  // namespace

SymbolSet find_identifiers(std::string_view text) {
  SymbolSet names;
  for (const Token& token : tokenize(text)) {
    if (token.kind == Token::Kind::identifier) names.emplace(token.text);
  }
  return names;
}

SymbolSet find_reachable_symbols(const Module& module, const SymbolSet& roots) {
  std::multimap<std::string_view, const Item*> items;
  for (const Item& item : module.items) items.emplace(get_name(item), &item);
  SymbolSet reached;
  for (std::vector<std::string> pending(roots.begin(), roots.end()); !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    const auto [first, last] = items.equal_range(name);
    if (first == last || !reached.insert(name).second) continue;
    for (auto item = first; item != last; ++item) {
      const SymbolSet names = find_names(*item->second);
      pending.insert(pending.end(), names.begin(), names.end());
    }
  }
  return reached;
}

void remove_unreachable_symbols(Module& module, const SymbolSet& roots) {
  if (has_debugging_tables(module)) return;
  SymbolSet all_roots = roots;
  for (const Item& item : module.items) {
    const auto* directive = std::get_if<Directive>(&item);
    if (directive && directive->name == "alias") all_roots.merge(find_identifiers(directive->text));
  }
  const SymbolSet reached = find_reachable_symbols(module, all_roots);
  std::erase_if(module.items, [&](const Item& item) {
    return !get_name(item).empty() && !reached.contains(get_name(item));
  });
}

void export_symbols(Module& module, const SymbolSet& symbols) {
  for (Item& item : module.items) {
    if (get_name(item).empty() || !symbols.contains(get_name(item))) continue;
    auto* function = std::get_if<Function>(&item);
    std::string& linkage = function ? function->linkage : std::get<Variable>(item).linkage;
    if (linkage.empty()) linkage = "visible";
  }
}

}  // namespace cutune::binary::ptx
