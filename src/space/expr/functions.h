// The functions that an expression may call.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "core/evaluation_error.h"
#include "core/op.h"
#include "core/value.h"

namespace cutune::language {

struct Function {
  using Body = Value (*)(std::span<const Value> arguments, Budget& budget);

  std::string_view name;
  std::size_t min_argument_count;
  std::size_t max_argument_count;
  /// An Op is applied to the arguments from left to right.
  std::variant<Op, Body> action;
  /// A generator short-circuits at its first item with this boolean value.
  std::optional<bool> decided_by;
};

/// Throws EvaluationError for an unknown `name` or a wrong `argument_count`.
const Function& find_function(std::string_view name, std::size_t argument_count);

}  // namespace cutune::language
