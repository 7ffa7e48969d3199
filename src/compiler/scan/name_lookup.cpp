#include "compiler/scan/name_lookup.h"

namespace cutune::compile {
namespace {

/// Whether the template `arguments` have only keywords and literals, and so one spelling.
bool are_literal_arguments(const std::string& arguments) {
  return std::ranges::none_of(scan(arguments).code, is_name);
}

/// "a::b::" becomes "a::".
void remove_last_component(std::string& path) {
  const std::size_t separator = path.rfind("::", path.size() - 3);
  path.erase(separator == std::string::npos ? 0 : separator + 2);
}

}  // namespace

Qualifier parse_qualifier(std::span<const Token> tokens) {
  Qualifier qualifier;
  std::size_t stop = tokens.size();
  qualifier.is_member_access = stop > 0 && tokens.back().is_any({".", "->"});
  while (stop > 0 && tokens[stop - 1].is("::")) {
    --stop;
    if (stop > 0 && tokens[stop - 1].is(">")) {
      std::size_t open = stop - 1;
      for (int depth = 1; depth > 0 && open > 0 && !tokens[open].is(";");) {
        --open;
        depth += tokens[open].is(">") - tokens[open].is("<");
      }
      if (qualifier.path.empty() && open + 1 < stop)
        qualifier.arguments = join_tokens(tokens.subspan(open + 1, stop - open - 2));
      stop = open;
    }
    if (stop == 0 || !is_name(tokens[stop - 1])) {
      // `decltype(x)::NAME` may name a member of any record.
      qualifier.is_member_access = stop > 0 && tokens[stop - 1].is(")");
      qualifier.is_global = !qualifier.is_member_access;
      break;
    }
    qualifier.path.insert(0, std::string(tokens[--stop].text) + "::");
  }
  return qualifier;
}

EnclosingScope get_enclosing_scope(const Position& position, const ScannedProgram& program) {
  const Tokens& code = position.file->code;
  const auto around =
      program.surroundings.at(position.file).get_declarations_around(position.index);
  EnclosingScope scope{.path = around.empty() ? "" : around.front()->scope};
  for (const Declaration* declaration : around) {
    const std::size_t name = declaration->name;
    if (declaration->kind == Declaration::Kind::function) {
      // A member function may be defined outside its record.
      scope.path += parse_qualifier(declaration->specifiers(code)).path;
    } else if (declaration->kind == Declaration::Kind::record) {
      scope.path += std::string(code[name].text) + "::";
      scope.is_record = true;
      const std::size_t name_end = code[name + 1].is("<") ? code.closing(name + 1) : name;
      scope.specialization = join_tokens(code.between(name + 2, name_end));
      scope.has_base_class |= !code[name_end + 1].is("{");
    } else if (const std::size_t first = declaration->first;
               code[first].is("enum") && code[first + 1].is_any({"class", "struct"})) {
      scope.path += std::string(code[first + 2].text) + "::";
    }
  }
  return scope;
}

NameLookup::NameLookup(const Occurrences& occurrences, const ScannedProgram& program)
    : program_(program) {
  for (const Definition& definition : occurrences.definitions) {
    if (definition.kind != Definition::Kind::constant || !program.is_compiled(definition.position))
      continue;
    if (definition.is_local()) {
      locals_.push_back(&definition);
    } else {
      constants_.push_back({&definition, get_enclosing_scope(definition.position, program)});
    }
  }
}

std::vector<const Definition*> NameLookup::find_locals(const Position& use) const {
  std::vector<const Definition*> found;
  for (const Definition* local : locals_) {
    if (local->position.file != use.file || local->position.index >= use.index ||
        use.index > local->block_last)
      continue;
    if (!found.empty() && found.back()->block_first < local->block_first) found.clear();
    found.push_back(local);
  }
  return found;
}

std::vector<const Definition*> NameLookup::find_in_scope(const std::string& path,
                                                         const Position& use,
                                                         const Qualifier& qualifier) const {
  const Conditions& conditions = program_.conditions;
  std::vector<const Definition*> all;
  std::vector<const Definition*> matching;
  std::vector<const Definition*> primary;
  bool are_all_literal = !qualifier.arguments.empty() && are_literal_arguments(qualifier.arguments);
  for (const auto& [definition, scope] : constants_) {
    const Position& position = definition->position;
    const bool is_declared = std::pair(conditions.get_order(position), position.index) <
                             std::pair(conditions.get_order(use), use.index);
    if (scope.path != path || (!scope.is_record && !is_declared)) continue;
    all.push_back(definition);
    if (scope.specialization.empty()) primary.push_back(definition);
    if (scope.specialization == qualifier.arguments) matching.push_back(definition);
    are_all_literal = are_all_literal && are_literal_arguments(scope.specialization);
  }
  if (!are_all_literal) return all;
  return !matching.empty() ? matching : primary;
}

std::vector<const Definition*> NameLookup::find_constants(const Position& use,
                                                          const Qualifier& qualifier) const {
  std::vector<const Definition*> found = find_locals(use);
  const auto is_active = [&](const Definition* local) {
    return program_.conditions.is_active(local->position) == Truth::yes;
  };
  // A qualified name finds a local only as a member of a local record.
  if (!qualifier.is_empty() && !constants_.empty()) found.clear();
  if (constants_.empty() || found.size() > 1 || std::ranges::any_of(found, is_active)) return found;

  const EnclosingScope scope = get_enclosing_scope(use, program_);
  std::string path = qualifier.is_global ? "" : scope.path;
  for (; !qualifier.is_member_access; remove_last_component(path)) {
    const auto in_scope = find_in_scope(path + qualifier.path, use, qualifier);
    found.insert(found.end(), in_scope.begin(), in_scope.end());
    // A base class's member may hide what an outer scope declares.
    if (!in_scope.empty() && (!scope.has_base_class || path == scope.path)) return found;
    if (!in_scope.empty() || path.empty()) break;
  }
  // An alias, a using directive, a base class or a template's parameter may resolve to any of
  // `constants_`.
  const bool has_match = !found.empty();
  for (const auto& [definition, constant_scope] : constants_) {
    const bool needs_qualifier = constant_scope.is_record && !scope.is_record;
    const bool may_match = qualifier.is_member_access ? constant_scope.is_record
                           : has_match            ? constant_scope.is_record && scope.has_base_class
                           : qualifier.is_empty() ? !needs_qualifier || !scope.path.empty()
                                                  : true;
    if (may_match) found.push_back(definition);
  }
  if (has_match || qualifier.path.empty()) return found;
  std::vector<const Definition*> named;
  for (const auto& [definition, constant_scope] : constants_) {
    if (constant_scope.path.ends_with("::" + qualifier.path)) named.push_back(definition);
  }
  return named.empty() ? found : named;
}

}  // namespace cutune::compile
