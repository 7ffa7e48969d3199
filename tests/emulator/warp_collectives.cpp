#include "emulator/instructions.h"

namespace cutune::test::emulator {
namespace {

Execute decode_shuffle(const Operation& operation) {
  const std::vector<Slot> results = operation.get_elements(0);
  const std::array sources{operation[1], operation[2], operation[3]};
  const bool is_up = operation.has("up");
  const bool is_down = operation.has("down");
  const bool is_butterfly = operation.has("bfly");
  return [=](Warp& warp, LaneMask mask) {
    const Lanes values = warp.registers[sources[0]];
    for_each_lane(mask, [&](unsigned own_lane) {
      const auto get_field = [&](Slot slot, int shift) {
        return static_cast<int>(warp.registers[slot][own_lane] >> shift & 31);
      };
      const int lane = static_cast<int>(own_lane);
      const int operand = get_field(sources[1], 0);
      const int segment_mask = get_field(sources[2], 8);
      const int limit = (lane & segment_mask) | (get_field(sources[2], 0) & ~segment_mask);
      const int other = is_up          ? lane - operand
                        : is_down      ? lane + operand
                        : is_butterfly ? lane ^ operand
                                       : (lane & segment_mask) | (operand & ~segment_mask);
      const bool is_in_range = is_up ? other >= limit : other <= limit;
      const int source_lane = is_in_range ? other : lane;
      // PTX leaves the value of an inactive lane undefined.
      warp.registers[results[0]][lane] = (mask >> source_lane & 1) != 0 ? values[source_lane] : 0;
      if (results.size() > 1) warp.registers[results[1]][lane] = is_in_range;
    });
  };
}

/// Each lane's result is `combine` of all sources and of the active lanes of its member mask.
template <typename Combine>
Execute combine_members(const Operation& operation, Combine combine) {
  return [=, result = operation[0], source = operation[1], members = operation[2]](Warp& warp,
                                                                                   LaneMask mask) {
    const Lanes values = warp.registers[source];
    for_each_lane(mask, [&](unsigned lane) {
      warp.registers[result][lane] =
          combine(values, mask & static_cast<LaneMask>(warp.registers[members][lane]));
    });
  };
}

Execute decode_vote(const Operation& operation) {
  return combine_members(
      operation,
      [negation = operation.get_negation(1), mode = operation.instruction.modifiers.at(1)](
          const Lanes& values, LaneMask members) -> Word {
        Word ballot = 0;
        for_each_lane(members,
                      [&](unsigned lane) { ballot |= ((values[lane] ^ negation) & 1) << lane; });
        if (mode == "ballot") return ballot;
        return mode == "any" ? ballot != 0 : ballot == members || (mode == "uni" && ballot == 0);
      });
}

}  // namespace

Execute decode_warp_collective(const Operation& operation) {
  if (operation.is("shfl")) return decode_shuffle(operation);
  if (operation.is("vote")) return decode_vote(operation);
  if (operation.is("activemask")) {
    return [result = operation[0]](Warp& warp, LaneMask mask) {
      for_each_lane(mask, [&](unsigned lane) { warp.registers[result][lane] = mask; });
    };
  }
  if (!operation.is("redux")) return {};
  return combine_members(
      operation, [reduce = find_reduction(operation)](const Lanes& values, LaneMask members) {
        Word total = values.at(std::countr_zero(members));
        for_each_lane(members & (members - 1),
                      [&](unsigned lane) { total = reduce(total, values[lane]); });
        return total;
      });
}

}  // namespace cutune::test::emulator
