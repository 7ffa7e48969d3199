// Random expressions in `a`, `b` and `i`, and their values by plain, wide arithmetic that shares no
// code with the evaluator.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "core/value.h"

namespace cutune::test {

struct Tree {
  /// A leaf's text, an operator, a function, "if" (then, condition, else), or "< <=" for a chain.
  std::string symbol;
  std::vector<Tree> operands;
};

Tree random_tree(int depth, std::mt19937_64& random);

/// With only the parentheses that Python needs.
std::string print(const Tree& tree);

/// Nothing where Python raises, or an int passes 64 bits. The variables must be ints.
std::optional<Value> expected_value(const Tree& tree, const Scope& variables);

}  // namespace cutune::test
