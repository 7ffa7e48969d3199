#include "compiler/scan/kernels.h"

#include <unordered_map>

namespace cutune::compile {
namespace {

using Code = std::span<const Token>;

bool declares_dynamic_shared(Code code) {
  bool has_extern = false;
  bool has_shared = false;
  for (const Token& token : code) {
    if (token.is(";")) has_extern = has_shared = false;
    has_extern |= token.is("extern");
    has_shared |= token.is("__shared__");
    if (has_extern && has_shared) return true;
  }
  return false;
}

/// The launch requirements inferred from some code.
struct Needs {
  int axes = 1;
  bool has_grid_stride = false;
  bool has_dynamic_shared = false;

  /// Returns false if `other` adds nothing.
  bool add(const Needs& other) {
    const Needs before = *this;
    axes = std::max(axes, other.axes);
    has_grid_stride |= other.has_grid_stride;
    has_dynamic_shared |= other.has_dynamic_shared;
    return *this != before;
  }

  bool operator==(const Needs&) const = default;
};

Needs own_needs(Code code) {
  Needs needs{.has_grid_stride = contains_any(code, {"gridDim"}),
              .has_dynamic_shared = declares_dynamic_shared(code)};
  for (std::size_t i = 0; i + 2 < code.size(); ++i) {
    if (!code[i].is_any({"threadIdx", "blockIdx"})) continue;
    if (code[i + 2].is("y")) needs.add({.axes = 2});
    if (code[i + 2].is("z")) needs.add({.axes = 3});
  }
  return needs;
}

/// The code that a name refers to: a function's overloads, a macro, a record, a variable.
using Definitions = std::vector<std::pair<std::string_view, Code>>;

/// Propagates Needs from each name to its users, once for all kernels.
class NeedsOfNames {
 public:
  explicit NeedsOfNames(const Definitions& definitions) {
    for (const auto& [name, code] : definitions) names_[name].needs.add(own_needs(code));
    for (const auto& [name, code] : definitions) {
      Name* user = &names_[name];
      for (const Token& token : code) {
        if (Name* used = find(token)) used->users.push_back(user);
      }
    }
    std::vector<const Name*> pending;
    pending.reserve(names_.size());
    for (const auto& named : names_) pending.push_back(&named.second);
    while (!pending.empty()) {
      const Name* used = pending.back();
      pending.pop_back();
      for (Name* user : used->users) {
        if (user->needs.add(used->needs)) pending.push_back(user);
      }
    }
  }

  /// Includes the Needs of everything that `code` calls.
  Needs get_needs(Code code) {
    Needs needs = own_needs(code);
    for (const Token& token : code) {
      if (const Name* used = find(token)) needs.add(used->needs);
    }
    return needs;
  }

 private:
  struct Name {
    Needs needs;
    std::vector<Name*> users;
  };

  Name* find(const Token& token) {
    const auto found = token.is_word() ? names_.find(token.text) : names_.end();
    return found == names_.end() || is_keyword(token) ? nullptr : &found->second;
  }

  std::unordered_map<std::string_view, Name> names_;
};

/// `__global__`, and the macros that expand to it.
std::set<std::string_view> kernel_markers(const std::deque<ScannedFile>& files) {
  std::set<std::string_view> markers{"__global__"};
  for (const ScannedFile& file : files) {
    for (const Directive& directive : file.directives) {
      const Code body = directive.operands.between(1, directive.operands.size());
      if (directive.name == "define" && contains_any(body, {"__global__"}) &&
          !contains_any(body, {"{", ";"}) && !body[0].is("(")) {
        markers.insert(directive.operands[0].text);
      }
    }
  }
  return markers;
}

std::vector<std::string> names_in_list(const Tokens& code, std::size_t open) {
  std::vector<std::string> names;
  for (const std::size_t name : parameter_names(code, open)) names.emplace_back(code[name].text);
  return names;
}

/// A definition's names override a prototype's, but a specialization's do not.
bool outranks_earlier(const Tokens& code, const Declaration& declaration) {
  const bool is_specialization = declaration.parameters != declaration.name + 1;
  return !is_specialization && code[declaration.last].is("}");
}

void name_parameters(const Tokens& code, const Declaration& declaration,
                     KernelDeclaration& kernel) {
  kernel.parameters = names_in_list(code, declaration.parameters);
  for (std::size_t i = declaration.first; i < declaration.name; ++i) {
    if (code[i].is("template") && code[i + 1].is("<") && !code[i + 2].is(">")) {
      kernel.template_parameters = names_in_list(code, i + 1);
      break;
    }
  }
}

}  // namespace

std::string full_name(const Tokens& code, const Declaration& declaration) {
  std::size_t first = declaration.name;
  while (code[first - 1].is("::") && !is_keyword(code[first - 2])) first -= 2;
  std::string name = declaration.scope;
  for (const Token& token : code.between(first, declaration.name + 1)) name += token.text;
  return name;
}

std::vector<KernelDeclaration> find_kernels(const std::deque<ScannedFile>& files) {
  const std::set<std::string_view> markers = kernel_markers(files);
  const auto is_marker = [&](const Token& token) { return markers.contains(token.text); };

  Definitions definitions;
  std::vector<std::pair<const Tokens*, const Declaration*>> declared_kernels;
  for (const ScannedFile& file : files) {
    for (const Directive& directive : file.directives) {
      const Tokens& words = directive.operands;
      if (directive.name == "define")
        definitions.emplace_back(words[0].text, words.between(1, words.size()));
    }
    for (const Declaration& declaration : file.declarations) {
      const Code code = declaration.tokens(file.code);
      if (declaration.kind == Declaration::Kind::other) {
        if (!declares_dynamic_shared(code)) continue;
        for (std::size_t i = 1; i < code.size(); ++i) {
          if (code[i].is("[")) definitions.emplace_back(code[i - 1].text, code);
        }
      } else if (declaration.kind == Declaration::Kind::function && !declaration.is_member &&
                 std::ranges::any_of(declaration.specifiers(file.code), is_marker)) {
        declared_kernels.emplace_back(&file.code, &declaration);
      } else {
        definitions.emplace_back(file.code[declaration.name].text, code);
      }
    }
  }

  NeedsOfNames names(definitions);
  std::vector<KernelDeclaration> kernels;
  std::unordered_map<std::string, std::size_t> indices;
  for (const auto& [code, declaration] : declared_kernels) {
    const auto [entry, is_new] = indices.emplace(full_name(*code, *declaration), kernels.size());
    if (is_new) kernels.push_back({entry->first});
    KernelDeclaration& kernel = kernels[entry->second];
    if (is_new || outranks_earlier(*code, *declaration))
      name_parameters(*code, *declaration, kernel);
    const Needs needs = names.get_needs(code->between(declaration->parameters, declaration->last));
    kernel.axes = std::max(kernel.axes, needs.axes);
    kernel.has_grid_stride |= needs.has_grid_stride;
    kernel.has_dynamic_shared |= needs.has_dynamic_shared;
  }
  return kernels;
}

}  // namespace cutune::compile
