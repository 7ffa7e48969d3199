// Every definition and use of one name in the source.
#pragma once

#include "compiler/scan/identifier_occurrences.h"
#include "compiler/scan/scanned_program.h"

namespace cutune::compile {

struct Definition {
  enum class Kind { macro, constant, template_parameter };
  Kind kind = Kind::macro;
  Position position;  ///< Of a macro's directive, or of the name.
  Initializer initializer;
  bool is_host_local = false;

  bool is_local() const { return block_last > 0; }
  /// The braces around a function's local constant.
  std::size_t block_first = 0;
  std::size_t block_last = 0;
};

/// Tokens in which the name is a template's parameter, a variable or a host function's local.
struct ShadowedRange {
  const ScannedFile* file = nullptr;
  std::size_t first = 0;
  std::size_t last = 0;
};

/// A use in the body of a `#define`.
struct MacroUse {
  const Directive* directive = nullptr;
  std::size_t operand_index = 0;
};

struct Occurrences {
  std::string name;
  std::vector<Definition> definitions;  ///< Of macros and constants.
  std::vector<Position> undefinitions;
  std::vector<Position> uses;  ///< In code and in pragmas, outside the shadowed ranges.
  std::vector<MacroUse> macro_uses;
  std::vector<Position> definition_tests;  ///< `#ifdef` and `defined`, except a default's guard.
  std::vector<Position> value_tests;       ///< Other uses in `#if`.
  std::vector<ShadowedRange> shadowed_ranges;
  std::optional<Position> function_like_macro;
  std::optional<Position> variable;  ///< A variable that appears to be the parameter's default.
  bool is_template_parameter = false;
  bool is_outer_variable = false;

  bool is_shadowed(const Position& position) const;
};

Occurrences find_occurrences(const std::string& name, const ScannedProgram& program);

}  // namespace cutune::compile
