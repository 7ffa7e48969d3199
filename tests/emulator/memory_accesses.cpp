// A generic address is a pointer. Those of shared and local memory are offsets.
#include <cstring>
#include <utility>

#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

std::span<std::byte> get_window(Warp& warp, unsigned lane, Space space) {
  if (space == Space::shared) return warp.shared_memory;
  const std::size_t frame_bytes = warp.local_memory.size() / warp_size;
  return std::span(warp.local_memory).subspan(lane * frame_bytes, frame_bytes);
}

Word get_offset(std::span<std::byte> window, Word generic_address) {
  return generic_address - reinterpret_cast<Word>(window.data());
}

bool is_in_space(Warp& warp, unsigned lane, Space space, Word generic_address) {
  const std::span window = get_window(warp, lane, space);
  return get_offset(window, generic_address) < window.size();
}

/// An address operand.
struct Access {
  Space space = Space::generic;
  Slot base = 0;
  Word offset = 0;
  Word byte_count = 0;
  bool is_parameter = false;

  std::byte* resolve(Warp& warp, unsigned lane) const {
    Word address = warp.registers[base][lane] + offset;
    if ((address & (byte_count - 1)) != 0) throw Fault("misaligned address");
    Space actual = space;
    for (const Space candidate : {Space::shared, Space::local}) {
      if (actual != Space::generic || !is_in_space(warp, lane, candidate, address)) continue;
      actual = candidate;
      address = get_offset(get_window(warp, lane, actual), address);
    }
    if (actual == Space::shared || actual == Space::local) {
      const std::span window = get_window(warp, lane, actual);
      const Word window_offset = static_cast<std::uint32_t>(address);
      if (window_offset + byte_count <= window.size()) return &window[window_offset];
    } else if (is_parameter || warp.global_memory->contains(address, byte_count)) {
      return std::bit_cast<std::byte*>(address);
    }
    throw Fault("illegal address");
  }
};

Space get_space(const Operation& operation) {
  if (operation.has("shared") || operation.has("shared::cta")) return Space::shared;
  if (operation.has("local")) return Space::local;
  const bool is_global =
      operation.has("global") || operation.has("const") || operation.has("param");
  return is_global ? Space::global : Space::generic;
}

Access decode_address(const Operation& operation, std::size_t index, Word byte_count) {
  ptx::Operand base = operation.instruction.operands.at(index).items.at(0);
  const Word offset = std::exchange(base.offset, 0);
  const auto location = operation.symbols.find_location(base.text);
  return {location ? location->space : get_space(operation), operation.symbols.get_slot(base),
          offset, byte_count, operation.has("param")};
}

Word load(const std::byte* address, Word byte_count) {
  Word bits = 0;
  // Copies of constant size are single instructions.
  if (byte_count == 4) {
    std::memcpy(&bits, address, 4);
  } else {
    std::memcpy(&bits, address, byte_count);
  }
  return bits;
}

Execute decode_load_or_store(const Operation& operation) {
  const bool is_load = operation.is("ld");
  const Type type = operation.get_type();
  const Word size = type.get_byte_count();
  const std::vector<Slot> elements = operation.get_elements(is_load ? 0 : 1);
  const Access access = decode_address(operation, is_load ? 1 : 0, size * elements.size());
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      std::byte* address = access.resolve(warp, lane);
      for (const Slot element : elements) {
        Word& value = warp.registers[element][lane];
        if (is_load) {
          value = type.extend(load(address, size));
        } else {
          std::memcpy(address, &value, size);
        }
        address += size;
      }
    });
  };
}

Execute decode_atomic(const Operation& operation) {
  const bool has_result = operation.is("atom");
  const bool compares = operation.has("cas");
  const std::function<Word(Word, Word)> reduce = find_reduction(operation);
  if (!reduce && !compares) return {};
  const Type type = operation.get_type();
  const Access access = decode_address(operation, has_result ? 1 : 0, type.get_byte_count());
  const Slot result = has_result ? operation[0] : slots::sink;
  const Slot source = operation[has_result ? 2 : 1];
  const Slot replacement = compares ? operation[3] : source;
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      std::byte* address = access.resolve(warp, lane);
      const Word previous = load(address, access.byte_count);
      const Word operand = warp.registers[source][lane] & type.get_mask();
      const Word next = !compares             ? reduce(previous, operand)
                        : previous == operand ? warp.registers[replacement][lane]
                                              : previous;
      std::memcpy(address, &next, access.byte_count);
      warp.registers[result][lane] = previous;
    });
  };
}

/// It completes at once.
Execute decode_asynchronous_copy(const Operation& operation) {
  const std::vector<ptx::Operand>& operands = operation.instruction.operands;
  if (operation.has("bulk") || operation.has("mbarrier")) return {};
  if (operands.size() < 3) return [](Warp&, LaneMask) {};
  const Access destination = decode_address(operation, 0, parse_literal(operands[2].text));
  Access source = decode_address(operation, 1, destination.byte_count);
  source.space = Space::global;
  return [=, source_size = operation[operands.size() > 3 ? 3 : 2]](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      std::byte* address = destination.resolve(warp, lane);
      std::memset(address, 0, destination.byte_count);
      if (const auto byte_count = static_cast<std::uint32_t>(warp.registers[source_size][lane]))
        std::memcpy(address, source.resolve(warp, lane), byte_count);
    });
  };
}

Execute decode_address_conversion(const Operation& operation) {
  const Space space = get_space(operation);
  if (space == Space::global) return operation.map<1>([](Word address) { return address; });
  return [=, is_to_offset = operation.has("to"), result = operation[0], source = operation[1]](
             Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      const auto begin = reinterpret_cast<Word>(get_window(warp, lane, space).data());
      warp.registers[result][lane] = warp.registers[source][lane] + (is_to_offset ? -begin : begin);
    });
  };
}

/// Constants and parameters count as global memory.
Execute decode_space_test(const Operation& operation) {
  return [space = get_space(operation), is_global = operation.has("global"), result = operation[0],
          source = operation[1]](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      const auto is_in = [&](Space window) {
        return is_in_space(warp, lane, window, warp.registers[source][lane]);
      };
      warp.registers[result][lane] =
          space == Space::global ? is_global && !is_in(Space::shared) && !is_in(Space::local)
                                 : is_in(space);
    });
  };
}

}  // namespace

Execute decode_memory_access(const Operation& operation) {
  if (operation.is("ld") || operation.is("st")) return decode_load_or_store(operation);
  if (operation.is("atom") || operation.is("red")) return decode_atomic(operation);
  if (operation.is("cp")) return decode_asynchronous_copy(operation);
  if (operation.is("cvta")) return decode_address_conversion(operation);
  if (operation.is("isspacep")) return decode_space_test(operation);
  if (operation.is("membar") || operation.is("fence")) return [](Warp&, LaneMask) {};
  return {};
}

Execute make_local_copy(Word destination, Word source, Word byte_count) {
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      const std::span frame = get_window(warp, lane, Space::local);
      std::memcpy(&frame[destination], &frame[source], byte_count);
    });
  };
}

Execute make_local_store(Word destination, Slot source, Word byte_count) {
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      std::memcpy(&get_window(warp, lane, Space::local)[destination], &warp.registers[source][lane],
                  byte_count);
    });
  };
}

Execute make_local_load(Slot destination, Word source, Word byte_count) {
  return [=](Warp& warp, LaneMask mask) {
    for_each_lane(mask, [&](unsigned lane) {
      warp.registers[destination][lane] =
          load(&get_window(warp, lane, Space::local)[source], byte_count);
    });
  };
}

}  // namespace cutune::test::emulator
