// Evaluates the arithmetic constant expressions of initializers and of `#if`.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "compiler/scan/number_types.h"
#include "compiler/scan/tokens.h"

namespace cutune::compile {

struct Number {
  const NumberType* type = nullptr;
  std::int64_t integer = 0;
  double real = 0;  ///< Replaces `integer` for a floating-point type.

  bool is_nonzero() const { return type->is_floating() ? real != 0 : integer != 0; }
  /// Returns a literal with no suffix.
  std::string format_value() const;
};

/// Returns nullopt if `type` cannot represent `number`.
std::optional<Number> convert_number(const Number& number, const NumberType& type);

/// Receives a name with its qualifiers.
using NameEvaluator = std::function<std::optional<Number>(std::span<const Token>)>;

/// Returns nullopt if the result depends on an unknown name, on unsupported syntax or on an
/// overflow. Macros must already be expanded.
std::optional<Number> evaluate_expression(std::span<const Token> tokens,
                                          const NameEvaluator& evaluate_name);

}  // namespace cutune::compile
