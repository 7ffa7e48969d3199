#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/op.h"
#include "core/value.h"
#include "space/expr/functions.h"

namespace cutune::language {

/// A node of the syntax tree.
struct Node {
  /// Each comment lists the operands.
  enum class Kind : std::uint8_t {
    literal,
    variable,
    operation,      ///< One or two.
    chain,          ///< Three or more, as in `a < b <= c`.
    conjunction,    ///< Left, right.
    disjunction,    ///< Left, right.
    conditional,    ///< Condition, then, else.
    list,           ///< The items.
    index,          ///< Sequence, index.
    call,           ///< The arguments.
    comprehension,  ///< Loops and filters in their order, then the item.
    generator,      ///< The same, but `any` and `all` may stop it early.
    loop,           ///< The list that `name` iterates over.
  };

  Kind kind;
  std::size_t position = 0;
  std::vector<Node> operands;
  Op op = {};             ///< Of an operation.
  std::vector<Op> links;  ///< Of a chain.
  Value value;            ///< Of a literal.
  std::string name;       ///< Of a variable or a loop.
  std::size_t slot = 0;   ///< The slot that stores the value of `name`.
  const Function* function = nullptr;
  std::size_t height = 1;
};

/// The value of each variable, or null where it is not set yet.
using Slots = std::vector<const Value*>;

}  // namespace cutune::language
