// Resolves a use to one of several constants of the same name, by a subset of C++'s rules.
#pragma once

#include "compiler/scan/occurrences.h"

namespace cutune::compile {

/// The prefix of a qualified name, such as `a::Traits<float>::`.
struct Qualifier {
  std::string path;       ///< Without template arguments: "a::Traits::".
  std::string arguments;  ///< Template arguments of the last component.
  bool is_global = false;
  bool is_member_access = false;

  bool is_empty() const { return path.empty() && !is_global && !is_member_access; }
  auto operator<=>(const Qualifier&) const = default;
};

/// `tokens` end just before the name.
Qualifier parse_qualifier(std::span<const Token> tokens);

/// The namespaces and records that enclose a position.
struct EnclosingScope {
  std::string path;            ///< Such as "a::Traits::".
  std::string specialization;  ///< The template arguments of the innermost record, if it has any.
  bool is_record = false;
  bool has_base_class = false;

  bool operator==(const EnclosingScope&) const = default;
};

EnclosingScope get_enclosing_scope(const Position& position, const ScannedProgram& program);

class NameLookup {
 public:
  /// Considers the constants that the job's flags do not exclude.
  NameLookup(const Occurrences& occurrences, const ScannedProgram& program);

  /// Returns several if they are in branches of `#if`, or if the lookup is ambiguous.
  std::vector<const Definition*> find_constants(const Position& use,
                                                const Qualifier& qualifier) const;

 private:
  struct Constant {
    const Definition* definition;
    EnclosingScope scope;
  };

  std::vector<const Definition*> find_locals(const Position& use) const;
  std::vector<const Definition*> find_in_scope(const std::string& path, const Position& use,
                                               const Qualifier& qualifier) const;

  const ScannedProgram& program_;
  std::vector<const Definition*> locals_;
  std::vector<Constant> constants_;  ///< Outside functions.
};

}  // namespace cutune::compile
