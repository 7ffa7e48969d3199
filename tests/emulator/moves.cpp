#include <algorithm>
#include <cmath>

#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

Execute decode_mov(const Operation& operation) {
  const std::string& source_name = operation.instruction.operands.at(1).text;
  if (source_name == "%globaltimer" || source_name.starts_with("%clock")) {
    return [result = operation[0]](Warp& warp, LaneMask mask) {
      for_each_lane(mask, [&](unsigned lane) { warp.registers[result][lane] = warp.clock_ns; });
    };
  }
  const std::vector<Slot> results = operation.get_elements(0);
  const std::vector<Slot> sources = operation.get_elements(1);
  if (results.size() == 1 && sources.size() == 1) return operation.map<1>([](Word a) { return a; });
  const int bit_count = operation.get_type().bit_count;
  const Type source_type{.bit_count = bit_count / static_cast<int>(sources.size())};
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      Word packed = 0;
      for (std::size_t i = 0; i < sources.size(); ++i)
        packed |= source_type.extend(warp.registers[sources[i]][lane]) << i * source_type.bit_count;
      for (std::size_t i = 0; i < results.size(); ++i)
        warp.registers[results[i]][lane] = packed >> i * bit_count / results.size();
    });
  };
}

long double round_to_integer(long double value, Rounding rounding) {
  if (rounding == Rounding::nearest) return std::nearbyint(value);
  if (rounding == Rounding::zero) return std::trunc(value);
  return rounding == Rounding::down ? std::floor(value) : std::ceil(value);
}

Word saturate(long double value, Type type) {
  if (std::isnan(value)) return 0;
  const long double limit = std::ldexp(1.0L, type.bit_count - (type.is_signed() ? 1 : 0));
  value = std::clamp(value, type.is_signed() ? -limit : 0, limit - 1);
  return value < 0 ? static_cast<Word>(static_cast<std::int64_t>(value)) : static_cast<Word>(value);
}

Execute decode_cvt(const Operation& operation) {
  const Type to = operation.get_type(0);
  const Type from = operation.get_type(1);
  const bool saturates = operation.has("sat");
  if (!to.is_float() && !from.is_float() && !saturates)
    return operation.map<1>([=](Word a) { return to.extend(from.extend(a)); });
  const auto has_rounding = [&](const std::string& name) {
    return operation.has(name) || operation.has(name + "i");
  };
  const Rounding rounding = has_rounding("rz")   ? Rounding::zero
                            : has_rounding("rm") ? Rounding::down
                            : has_rounding("rp") ? Rounding::up
                                                 : Rounding::nearest;
  const bool is_integral = operation.instruction.modifiers.front().ends_with('i');
  const auto convert = [=](Word a) {
    long double value = from.is_float() ? from.decode_float(a)
                        : from.is_signed()
                            ? static_cast<long double>(static_cast<std::int64_t>(from.extend(a)))
                            : from.extend(a);
    if (is_integral) value = round_to_integer(value, rounding);
    if (!to.is_float()) return saturate(value, to);
    if (saturates) value = value > 0 ? std::min(value, 1.0L) : 0;
    return to.encode_float(value, rounding);
  };
  if (to.element_count == 1) return operation.map<1>(convert);
  return operation.map<2>([=](Word a, Word b) { return convert(a) << 16 | convert(b); });
}

/// A bit for each outcome that satisfies it: less, equal, greater, unordered.
unsigned parse_comparison(const Operation& operation) {
  static const std::map<std::string_view, unsigned> outcomes{
      {"lt", 1},  {"lo", 1},   {"eq", 2},   {"le", 3},   {"ls", 3},   {"gt", 4},
      {"hi", 4},  {"ne", 5},   {"ge", 6},   {"hs", 6},   {"num", 7},  {"nan", 8},
      {"ltu", 9}, {"equ", 10}, {"leu", 11}, {"gtu", 12}, {"neu", 13}, {"geu", 14}};
  return outcomes.at(operation.instruction.modifiers.front());
}

template <typename Compare>
Execute decode_setp(const Operation& operation, Compare compare) {
  const std::vector<Slot> results = operation.get_elements(0);
  if (results.size() > 1) return {};
  if (operation.instruction.operands.size() == 3) return operation.map<2>(compare);
  const Word negation = operation.get_negation(3);
  // A bit for each pair of the comparison's result and the predicate.
  const unsigned truth_table = operation.has("and") ? 0b1000 : operation.has("or") ? 0b1110 : 0b110;
  return operation.map<3>([=](Word a, Word b, Word c) -> Word {
    return truth_table >> (2 * compare(a, b) + ((c ^ negation) & 1)) & 1;
  });
}

Execute decode_setp(const Operation& operation) {
  const Type type = operation.get_type();
  const unsigned outcomes = parse_comparison(operation);
  if (type.is_float()) {
    return decode_setp(operation, [=](Word a, Word b) -> Word {
      const double x = type.decode_float(a);
      const double y = type.decode_float(b);
      return outcomes >> (x < y ? 0 : x == y ? 1 : x > y ? 2 : 3) & 1;
    });
  }
  const int shift = 64 - type.bit_count;
  const Word sign = type.is_signed() ? Word{1} << 63 : 0;
  return decode_setp(operation, [=](Word a, Word b) -> Word {
    const Word x = a << shift ^ sign;
    const Word y = b << shift ^ sign;
    return outcomes >> ((x >= y) + (x > y)) & 1;
  });
}

}  // namespace

Execute decode_move(const Operation& operation) {
  if (operation.is("mov")) return decode_mov(operation);
  if (operation.is("cvt")) return decode_cvt(operation);
  if (operation.is("setp")) return decode_setp(operation);
  if (!operation.is("selp")) return {};
  return operation.map<3>([negation = operation.get_negation(3)](Word a, Word b, Word predicate) {
    return ((predicate ^ negation) & 1) != 0 ? a : b;
  });
}

}  // namespace cutune::test::emulator
