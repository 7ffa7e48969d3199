#pragma once

#include <cstddef>
#include <cstdint>

namespace cutune::language {

/// Every operator, and every function of one or two numbers. The functions below rely on the
/// order.
enum class Op : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  ceil_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  log_to_base,
  round_to_digits,
  minimum,
  maximum,
  in,
  not_in,

  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,

  negate,
  plus,
  invert,
  logical_not,
  abs,
  to_bool,
  to_float,
  truncate,
  round,
  ceil,
  floor,
  sqrt,
  log2,
  log,
  exp,
  sin,
  cos,
};

constexpr std::size_t op_count = static_cast<std::size_t>(Op::cos) + 1;

constexpr bool has_remainder(Op op) { return op >= Op::floor_divide && op <= Op::modulo; }
constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }
constexpr bool is_unary(Op op) { return op >= Op::negate; }

/// The approximate cost of `op`, so that a step limit also bounds time.
constexpr std::uint64_t get_step_cost(Op op) {
  if (op == Op::round_to_digits) return 1000;
  if (op == Op::power || op == Op::log_to_base || op >= Op::sqrt) return 8;
  return has_remainder(op) ? 4 : 1;
}

}  // namespace cutune::language
