#include "compiler/scan/references.h"

#include <unordered_map>

#include "compiler/scan/kernels.h"
#include "compiler/scan/naming.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

struct Referent {
  const Declaration* declaration;  ///< Null for a macro.
  std::span<const Token> tokens;
};

using Referents = std::unordered_map<std::string_view, std::vector<Referent>>;

void add_referents(const Tokens& code, const Declaration& declaration, Referents& referents) {
  const Referent referent{&declaration, declaration.tokens(code)};
  const bool is_function = declaration.kind == Declaration::Kind::function;
  // Device code cannot call a kernel.
  if (is_function && contains_any(declaration.specifiers(code), {"__global__"})) return;
  if (declaration.kind != Declaration::Kind::other)
    referents[code[declaration.name].text].push_back(referent);
  if (is_function && code[declaration.last].is("}")) {
    // A constructor or a destructor is called through its record's name.
    if (code[declaration.name - 1].is_any({"::", "~"}))
      referents[code[declaration.name - 2].text].push_back(referent);
    return;
  }
  const bool is_enum = contains_any(referent.tokens, {"enum"});
  for (std::size_t i = declaration.first; i < declaration.last;
       i = is_enum ? i + 1 : code.after(i)) {
    if (is_name(code[i]) && code[i + 1].is_any({"=", "[", "{", "(", ";", ",", "}"}) &&
        !code[i - 1].is_any({"=", "::"}))
      referents[code[i].text].push_back(referent);
  }
}

}  // namespace

Names find_macro_users(const std::deque<ScannedFile>& files, const Names& names) {
  std::unordered_map<std::string_view, std::vector<std::string_view>> users;
  for (const ScannedFile& file : files) {
    for (const Directive& directive : file.directives) {
      if (directive.name != "define") continue;
      for (const Token& token : directive.operands.between(1, directive.operands.size())) {
        if (token.is_word()) users[token.text].push_back(directive.operands[0].text);
      }
    }
  }
  Names found = names;
  std::vector<std::string_view> pending(names.begin(), names.end());
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const std::string_view user : users[name]) {
      if (found.emplace(user).second) pending.push_back(user);
    }
  }
  return found;
}

std::vector<EntryDeclaration> find_entry_declarations(const std::deque<ScannedFile>& files,
                                                      const std::vector<KernelDeclaration>& kernels,
                                                      const std::vector<std::string>& entries) {
  Names kernel_names;
  for (const std::string& entry : entries) {
    std::string name = replaced(entry.substr(0, entry.find('<')), " ", "");
    if (name.starts_with("::")) name.erase(0, 2);
    const KernelDeclaration* const kernel = find_named(kernels, name, &KernelDeclaration::name);
    if (!kernel) return {};
    kernel_names.insert(kernel->name);
  }
  if (entries.empty()) {
    for (const KernelDeclaration& kernel : kernels) kernel_names.insert(kernel.name);
  }
  std::vector<EntryDeclaration> found;
  for (const ScannedFile& file : files) {
    for (const Declaration& declaration : file.declarations) {
      if (declaration.kind == Declaration::Kind::function && !declaration.is_member &&
          kernel_names.contains(full_name(file.code, declaration)))
        found.push_back({&file, &declaration});
    }
  }
  return found;
}

std::set<const Declaration*> find_reachable_declarations(const std::deque<ScannedFile>& files,
                                                         const std::vector<EntryDeclaration>& roots,
                                                         const std::vector<std::string>& entries) {
  Referents referents;
  for (const ScannedFile& file : files) {
    for (const Declaration& declaration : file.declarations)
      add_referents(file.code, declaration, referents);
    for (const Directive& directive : file.directives) {
      const Tokens& words = directive.operands;
      if (directive.name == "define")
        referents[words[0].text].push_back({nullptr, words.between(1, words.size())});
    }
  }
  std::vector<Referent> pending;
  const auto visit_name = [&](std::string_view name) {
    if (const auto node = referents.extract(name))
      pending.insert(pending.end(), node.mapped().begin(), node.mapped().end());
  };
  visit_name("operator");  // Operator calls do not name the function.
  for (const std::string& entry : entries) {
    for (const Token& token : scan(after(entry, "<")).code) visit_name(token.text);
  }
  for (const auto& [file, declaration] : roots)
    pending.push_back({declaration, declaration->tokens(file->code)});
  std::set<const Declaration*> reachable;
  while (!pending.empty()) {
    const Referent referent = pending.back();
    pending.pop_back();
    if (referent.declaration && !reachable.insert(referent.declaration).second) continue;
    for (const Token& token : referent.tokens) {
      if (token.is_word()) visit_name(token.text);
    }
  }
  return reachable;
}

}  // namespace cutune::compile
