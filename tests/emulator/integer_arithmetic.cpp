#include <algorithm>

#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

Wide widen(Type type, Word bits) {
  return type.is_signed() ? Wide{static_cast<std::int64_t>(type.extend(bits))} : type.extend(bits);
}

Word multiply(Type type, bool is_high, Word a, Word b) {
  if (!is_high) return type.extend(a) * type.extend(b);
  const UnsignedWide product = static_cast<UnsignedWide>(widen(type, a)) * widen(type, b);
  return static_cast<Word>(product >> type.bit_count);
}

/// `add.cc`, `addc`, `madc` and the like.
Execute decode_with_carry(const Operation& operation) {
  const Type type = operation.get_type();
  const Word mask = type.get_mask();
  const bool is_product = operation.instruction.opcode.starts_with("mad");
  const bool is_difference = operation.instruction.opcode.starts_with("sub");
  const bool reads_carry = operation.instruction.opcode.ends_with('c');
  const bool writes_carry = operation.has("cc");
  const bool is_high = operation.has("hi");
  const std::array operands{operation[0], operation[1], operation[2],
                            operation[is_product ? 3 : 2]};
  return [=](Warp& warp, LaneMask lanes) {
    for_each_lane(lanes, [&](unsigned lane) {
      const auto get = [&](std::size_t index) { return warp.registers[operands[index]][lane]; };
      Word& carry = warp.registers[slots::carry][lane];
      const Wide first = (is_product ? multiply(type, is_high, get(1), get(2)) : get(1)) & mask;
      const Wide second = Wide{get(3) & mask} + (reads_carry ? carry : 0);
      const Wide sum = is_difference ? first - second : first + second;
      if (writes_carry) carry = static_cast<Word>(sum >> type.bit_count) & 1;
      warp.registers[operands[0]][lane] = static_cast<Word>(sum);
    });
  };
}

Execute decode_shift(const Operation& operation, Type type) {
  const auto get_count = [](Word bits) { return static_cast<std::uint32_t>(bits); };
  if (operation.is("shl"))
    return operation.map<2>([=](Word a, Word b) { return get_count(b) > 63 ? 0 : a << (b & 63); });
  if (operation.is("shr") && !type.is_signed()) {
    return operation.map<2>([=, mask = type.get_mask()](Word a, Word b) {
      return get_count(b) > 63 ? 0 : (a & mask) >> (b & 63);
    });
  }
  if (operation.is("shr")) {
    return operation.map<2>([=](Word a, Word b) -> Word {
      return static_cast<std::int64_t>(type.extend(a)) >> std::min(get_count(b), 63U);
    });
  }
  return operation.map<3>(
      [=, is_left = operation.has("l"), wraps = operation.has("wrap")](Word a, Word b, Word c) {
        const Word pair = b << 32 | type.extend(a);
        const unsigned count = wraps ? get_count(c) % 32 : std::min(get_count(c), 32U);
        return is_left ? pair << count >> 32 : pair >> count;
      });
}

Word get_low_bits(Word bit_count) {
  return bit_count >= 64 ? ~Word{0} : (Word{1} << bit_count) - 1;
}

Word permute_bytes(Word a, Word b, Word selectors) {
  const Word bytes = b << 32 | static_cast<std::uint32_t>(a);
  Word result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const Word byte = bytes >> 8 * (selectors & 7) & 0xff;
    result |= ((selectors & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

Execute decode_bit_field(const Operation& operation, Type type) {
  const Word mask = type.get_mask();
  if (operation.is("popc"))
    return operation.map<1>([=](Word a) -> Word { return std::popcount(a & mask); });
  if (operation.is("clz"))
    return operation.map<1>(
        [=](Word a) -> Word { return type.bit_count - std::bit_width(a & mask); });
  if (operation.is("bfind") && !type.is_signed()) {
    return operation.map<1>([=, is_shift = operation.has("shiftamt")](Word a) -> Word {
      const int width = std::bit_width(a & mask);
      return is_shift && width > 0 ? type.bit_count - width : width - 1;
    });
  }
  if (operation.is("brev")) {
    return operation.map<1>([=](Word a) {
      Word result = 0;
      for (int i = 0; i < type.bit_count; ++i) result = result << 1 | (a >> i & 1);
      return result;
    });
  }
  if (operation.is("bfe")) {
    return operation.map<3>([=](Word a, Word start, Word length) -> Word {
      const Type field{type.kind, static_cast<int>(std::min<Word>(length & 0xff, 64))};
      const Wide shifted = widen(type, a) >> std::min<Word>(start & 0xff, 64);
      return field.bit_count == 0 ? 0 : field.extend(static_cast<Word>(shifted));
    });
  }
  if (operation.is("bfi")) {
    return operation.map<4>([](Word a, Word b, Word start, Word length) {
      if ((start & 0xff) > 63) return b;
      const Word field = get_low_bits(length & 0xff) << (start & 63);
      return (b & ~field) | (a << (start & 63) & field);
    });
  }
  if (operation.is("prmt") && operation.instruction.modifiers.size() == 1)
    return operation.map<3>(&permute_bytes);
  return {};
}

}  // namespace

Execute decode_integer_arithmetic(const Operation& operation) {
  const Type type = operation.get_type();
  if (type.is_float() || type.element_count > 1 || operation.has("sat")) return {};
  if (operation.has("cc") || operation.is("addc") || operation.is("subc") || operation.is("madc"))
    return decode_with_carry(operation);
  if (operation.is("add")) return operation.map<2>(std::plus<Word>());
  if (operation.is("sub")) return operation.map<2>(std::minus<Word>());
  if (operation.is("neg")) return operation.map<1>(std::negate<Word>());
  if (operation.is("not")) return operation.map<1>(std::bit_not<Word>());
  if (operation.is("and")) return operation.map<2>(std::bit_and<Word>());
  if (operation.is("or")) return operation.map<2>(std::bit_or<Word>());
  if (operation.is("xor")) return operation.map<2>(std::bit_xor<Word>());
  if (operation.is("shl") || operation.is("shr") || operation.is("shf"))
    return decode_shift(operation, type);
  const bool is_high = operation.has("hi");
  if (operation.is("mul"))
    return operation.map<2>([=](Word a, Word b) { return multiply(type, is_high, a, b); });
  if (operation.is("mad")) {
    return operation.map<3>(
        [=](Word a, Word b, Word c) { return multiply(type, is_high, a, b) + c; });
  }
  if (operation.is("div") || operation.is("rem")) {
    return operation.map<2>([=, is_quotient = operation.is("div")](Word a, Word b) {
      if (type.extend(b) == 0) return ~Word{0};
      return static_cast<Word>(is_quotient ? widen(type, a) / widen(type, b)
                                           : widen(type, a) % widen(type, b));
    });
  }
  if (operation.is("abs"))
    return operation.map<1>([=](Word a) { return widen(type, a) < 0 ? -a : a; });
  if (operation.is("min") || operation.is("max")) {
    return operation.map<2>([=, is_min = operation.is("min")](Word a, Word b) {
      return (widen(type, a) < widen(type, b)) == is_min ? a : b;
    });
  }
  return decode_bit_field(operation, type);
}

std::function<Word(Word, Word)> find_reduction(const Operation& operation) {
  const Type type = operation.get_type();
  if (type.is_float()) {
    if (!operation.has("add") || type.element_count > 1) return {};
    return [=](Word a, Word b) {
      return type.encode_float(type.decode_float(a) + type.decode_float(b));
    };
  }
  if (operation.has("add")) return std::plus<Word>();
  if (operation.has("and")) return std::bit_and<Word>();
  if (operation.has("or")) return std::bit_or<Word>();
  if (operation.has("xor")) return std::bit_xor<Word>();
  if (operation.has("exch")) return [](Word, Word b) { return b; };
  if (operation.has("inc"))
    return [=](Word a, Word b) { return type.extend(a) >= type.extend(b) ? 0 : a + 1; };
  if (!operation.has("min") && !operation.has("max")) return {};
  return [=, is_min = operation.has("min")](Word a, Word b) {
    return (widen(type, a) < widen(type, b)) == is_min ? a : b;
  };
}

}  // namespace cutune::test::emulator
