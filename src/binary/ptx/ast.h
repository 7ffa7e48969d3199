// The syntax tree of a PTX module. Opcodes and modifiers are text, so that instructions of newer
// ISA versions parse and print; an analysis declines those that it does not know.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace cutune::binary::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    name,        ///< A register, variable, function or label: `%r1`, `!%p1`, `table+8`.
    number,      ///< `-1`, `0f3F800000`.
    address,     ///< `[%rd1+4]`, or a texture with its coordinates.
    vector,      ///< `{%f1, %f2}`.
    list,        ///< `(param0, param1)`.
    pair,        ///< `%r1|%p1`.
    expression,  ///< Any other text, which only inline assembly has.
  };
  Kind kind = Kind::name;
  std::string text;
  std::int64_t offset = 0;  ///< Added to a name.
  bool is_negated = false;
  bool has_zero_offset = false;  ///< `%rd1+0`, for which a debug build has an addition.
  std::vector<Operand> items;

  bool operator==(const Operand&) const = default;
};

struct Instruction {
  std::optional<Operand> guard;
  std::string opcode;                  ///< "ld".
  std::vector<std::string> modifiers;  ///< "global", "v2", "f32".
  std::vector<Operand> operands;

  bool has_modifier(std::string_view modifier) const;
  /// "ld.global.v2.f32".
  std::string get_mnemonic() const;

  bool operator==(const Instruction&) const = default;
};

/// A register, a parameter or a variable in memory.
struct Variable {
  std::string linkage;                  ///< "visible", "extern", "weak", "common" or "".
  std::string space;                    ///< "reg", "param", "global", "shared" and so on.
  std::vector<std::string> attributes;  ///< "align 4", "v2", "b8", in their order.
  std::string name;
  std::optional<std::int64_t> register_count;  ///< The 8 of `%r<8>`.
  std::vector<std::string> dimensions;         ///< "" for `[]`.
  std::string initializer;

  /// "f32"; empty if it has none.
  std::string_view get_type() const;
  /// Nothing for an array whose length is not a plain number.
  std::optional<std::int64_t> get_byte_size() const;

  bool operator==(const Variable&) const = default;
};

struct Directive {
  std::string name;  ///< "maxntid".
  std::string text;  ///< "256, 1, 1", with the semicolon if it has one.

  bool operator==(const Directive&) const = default;
};

struct Label {
  std::string name;

  bool operator==(const Label&) const = default;
};

enum class Brace : std::uint8_t { open, close };

/// Nested scopes are flat, so that one index names any statement of a function.
using Statement = std::variant<Instruction, Variable, Directive, Label, Brace>;

struct Function {
  std::string linkage;
  bool is_kernel = false;
  std::string attribute;  ///< The text of `.attribute(...)`, if any.
  std::vector<Variable> results;
  std::string name;
  std::vector<Variable> parameters;
  std::vector<Directive> directives;
  std::optional<std::vector<Statement>> body;  ///< None for a declaration.

  const Directive* find_directive(std::string_view directive_name) const;

  bool operator==(const Function&) const = default;
};

using Item = std::variant<Directive, Variable, Function>;

struct Module {
  std::vector<Item> items;

  /// The definition, or else the declaration; null if there is neither.
  const Function* find_function(std::string_view name) const;
  const Variable* find_variable(std::string_view name) const;

  bool operator==(const Module&) const = default;
};

/// Empty for a directive.
std::string_view get_name(const Item& item);

/// 4 for "f32" and "f16x2"; 0 for a modifier that is not a type with a size in memory.
int get_type_size(std::string_view type);

/// The value of an integer literal in any base, modulo 2^64.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Calls `visit` with each operand of kind `name` in `operand`, which may be const.
template <typename OperandType, typename Visit>
void for_each_name(OperandType& operand, const Visit& visit) {
  if (operand.kind == Operand::Kind::name) visit(operand);
  for (auto& item : operand.items) for_each_name(item, visit);
}

}  // namespace cutune::binary::ptx
