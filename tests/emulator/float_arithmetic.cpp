// Every operation is computed as a double and then rounded, which for the basic operations on
// narrower types equals one rounding. Approximate instructions are more accurate than a GPU's.
#include <cmath>
#include <numbers>

#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

template <std::size_t source_count, typename Compute>
Execute map_floats(const Operation& operation, Compute compute) {
  const Type type = operation.get_type();
  const Rounding rounding = operation.has("rz")   ? Rounding::zero
                            : operation.has("rm") ? Rounding::down
                            : operation.has("rp") ? Rounding::up
                                                  : Rounding::nearest;
  const auto compute_element = [=](auto... bits) {
    const double value = compute(type.decode_float(bits)...);
    return rounding == Rounding::nearest ? type.encode_float(value)
                                         : type.encode_float(value, rounding);
  };
  return operation.map<source_count>([=](auto... bits) {
    const Word low = compute_element(bits...);
    return type.element_count == 1 ? low : compute_element(bits >> 16 ...) << 16 | low;
  });
}

/// The GPU converts an angle to turns in single precision, which makes large angles inaccurate.
double round_angle(double radians) {
  constexpr double turn = 2 * std::numbers::pi;
  return turn * static_cast<float>(radians / turn);
}

using UnaryFunction = double (*)(double);
using BinaryFunction = double (*)(double, double);

const std::map<std::string_view, UnaryFunction> unary_functions{
    {"abs", [](double x) { return std::abs(x); }},
    {"cos", [](double x) { return std::cos(round_angle(x)); }},
    {"ex2", [](double x) { return std::exp2(x); }},
    {"lg2", [](double x) { return std::log2(x); }},
    {"neg", [](double x) { return -x; }},
    {"rcp", [](double x) { return 1 / x; }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"sin", [](double x) { return std::sin(round_angle(x)); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"tanh", [](double x) { return std::tanh(x); }}};

const std::map<std::string_view, BinaryFunction> binary_functions{
    {"add", [](double x, double y) { return x + y; }},
    {"copysign", [](double x, double y) { return std::copysign(y, x); }},
    {"div", [](double x, double y) { return x / y; }},
    {"max", [](double x, double y) { return std::fmax(x, y); }},
    {"min", [](double x, double y) { return std::fmin(x, y); }},
    {"mul", [](double x, double y) { return x * y; }},
    {"sub", [](double x, double y) { return x - y; }}};

}  // namespace

Execute decode_float_arithmetic(const Operation& operation) {
  const Type type = operation.get_type();
  const std::string& opcode = operation.instruction.opcode;
  if (!type.is_float() || operation.has("sat") || operation.has("NaN")) return {};
  if (const auto found = unary_functions.find(opcode); found != unary_functions.end())
    return map_floats<1>(operation, found->second);
  if (const auto found = binary_functions.find(opcode); found != binary_functions.end())
    return map_floats<2>(operation, found->second);
  if (opcode != "fma") return {};
  return map_floats<3>(operation, [](double x, double y, double z) { return std::fma(x, y, z); });
}

}  // namespace cutune::test::emulator
