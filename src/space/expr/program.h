// A parsed expression, with its names bound to slots and the context for reporting its errors.
#pragma once

#include <map>
#include <set>
#include <string>

#include "space/expr/node.h"

namespace cutune::language {

struct Program {
  /// A free variable, and the position of its first use.
  struct Input {
    std::size_t slot;
    std::size_t position;
  };

  Program(std::string source_text, std::string source_origin);

  /// Returns slots that point into `scope`. Names in `varying` shadow the same names in `scope`,
  /// and their slots stay null. Any other name is rejected.
  Slots bind(const Scope& scope, const std::vector<std::string>& varying = {}) const;

  /// Throws the InputError for `fault`. With `slots`, the message includes the inputs' values.
  [[noreturn]] void reject(const EvaluationError& fault, const Slots& slots = {}) const;

  std::string text;
  std::string origin;
  Node root;
  std::map<std::string, Input> inputs;
  std::set<std::string> names;
  std::size_t slot_count = 0;
};

}  // namespace cutune::language
