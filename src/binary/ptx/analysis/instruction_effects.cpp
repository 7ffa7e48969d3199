#include "binary/ptx/analysis/instruction_effects.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <ranges>

namespace cutune::binary::ptx {
namespace {

using Class = InstructionClass;
using Accesses = std::vector<MemoryAccess>;

std::map<std::string_view, Class> make_opcode_table() {
  std::map<std::string_view, Class> table;
  const auto add = [&](Class instruction_class, std::string_view opcodes) {
    for (const auto opcode : std::views::split(opcodes, ' '))
      table[std::string_view(opcode)] = instruction_class;
  };
  add(Class::arithmetic,
      "abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div "
      "dp2a dp4a ex2 fma fns isspacep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or "
      "popc prmt rcp rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh "
      "testp vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 "
      "vmin vmin2 vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor");
  add(Class::texture, "suld suq tex tld4 txq");
  add(Class::branch, "bra brx");
  add(Class::call, "call");
  add(Class::exit, "exit ret");
  add(Class::trap, "trap");
  add(Class::partial_barrier, "mbarrier");
  add(Class::warp_collective, "elect match mma movmatrix redux shfl vote");
  add(Class::active_mask, "activemask");
  add(Class::fence, "fence membar");
  add(Class::hint, "applypriority griddepcontrol nanosleep pmevent prefetch prefetchu");
  return table;
}

bool has_modifier_prefix(const Instruction& instruction, std::string_view prefix) {
  return std::ranges::any_of(instruction.modifiers,
                             [&](const std::string& text) { return text.starts_with(prefix); });
}

Class classify_barrier(const Instruction& instruction) {
  if (instruction.has_modifier("warp")) return Class::warp_collective;
  if (instruction.has_modifier("cluster"))
    return instruction.has_modifier("wait") ? Class::block_barrier : Class::fence;
  // One more operand is the thread count.
  const std::size_t operand_count = instruction.has_modifier("red") ? 3 : 1;
  return instruction.operands.size() > operand_count ? Class::partial_barrier
                                                     : Class::block_barrier;
}

/// The instructions that only wait for copies, or start a prefetch.
bool is_copy_control(const Instruction& instruction) {
  return instruction.has_modifier("commit_group") || has_modifier_prefix(instruction, "wait_") ||
         instruction.has_modifier("prefetch") || instruction.has_modifier("mbarrier");
}

std::vector<Space> get_spaces(const Instruction& instruction) {
  std::vector<Space> spaces;
  for (const std::string& modifier : instruction.modifiers) {
    if (const std::optional<Space> space = parse_space(modifier)) spaces.push_back(*space);
  }
  return spaces;
}

int get_element_size(const Instruction& instruction) {
  for (const std::string& modifier : instruction.modifiers) {
    if (const int size = get_type_size(modifier)) return size;
  }
  return 0;
}

/// The N of a modifier such as `v4` or `x2`.
int get_count(const Instruction& instruction, char prefix) {
  for (const std::string& modifier : instruction.modifiers) {
    if (modifier.size() == 2 && modifier[0] == prefix && modifier[1] > '0' && modifier[1] < '9')
      return modifier[1] - '0';
  }
  return 1;
}

MemoryAccess make_access(const Instruction& instruction, AccessKind kind) {
  const std::vector<Space> spaces = get_spaces(instruction);
  const int byte_count = get_element_size(instruction) * get_count(instruction, 'v');
  return {.kind = kind,
          .space = spaces.empty() ? Space::generic : spaces.front(),
          .address_index = has_result(instruction) ? 1U : 0U,
          .byte_count = byte_count,
          .alignment = byte_count};
}

Accesses get_copy_accesses(const Instruction& copy) {
  const std::vector<Space> spaces = get_spaces(copy);
  if (spaces.size() != 2 || copy.operands.size() < 3 || copy.has_modifier("tensor") ||
      copy.has_modifier("reduce") || has_modifier_prefix(copy, "multicast"))
    return {};
  const bool is_bulk = copy.has_modifier("bulk");
  const int size =
      is_bulk ? 16 : static_cast<int>(parse_integer(copy.operands[2].text).value_or(0));
  MemoryAccess write{AccessKind::write, spaces[0], 0, size, size};
  MemoryAccess read{AccessKind::read, spaces[1], 1, size, size};
  if (is_bulk) {
    write.size_index = read.size_index = 2;
  } else if (copy.operands.size() > (copy.has_modifier("L2::cache_hint") ? 4U : 3U)) {
    read.size_index = 3;
  }
  return {read, write};
}

Accesses get_matrix_accesses(const Instruction& instruction, AccessKind kind) {
  if (!instruction.has_modifier("m8n8")) return {};
  MemoryAccess access = make_access(instruction, kind);
  access.byte_count = access.alignment = 16;
  access.lanes = MemoryAccess::Lanes::first_rows;
  access.row_count = 8 * get_count(instruction, 'x');
  return {access};
}

Accesses get_fragment_accesses(const Instruction& wmma) {
  MemoryAccess access =
      make_access(wmma, wmma.has_modifier("load") ? AccessKind::read : AccessKind::write);
  int m = 0;
  int n = 0;
  int k = 0;
  for (const std::string& modifier : wmma.modifiers) {
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the widths bound the values.
    if (std::sscanf(modifier.c_str(), "m%2dn%2dk%3d", &m, &n, &k) == 3) break;
  }
  int row_count = wmma.has_modifier("b") ? k : m;
  int column_count = wmma.has_modifier("a") ? k : n;
  if (wmma.has_modifier("col")) std::swap(row_count, column_count);
  access.element_size = access.alignment = get_element_size(wmma);
  access.byte_count = column_count * access.element_size;
  access.lanes = MemoryAccess::Lanes::rows_from_base;
  access.row_count = row_count;
  if (wmma.operands.size() > 2) access.pitch_index = 2;
  return {access};
}

Accesses describe_accesses(const Instruction& instruction) {
  const std::string& opcode = instruction.opcode;
  if (opcode == "cp") return get_copy_accesses(instruction);
  // These reach another block's shared memory.
  if (instruction.has_modifier("shared::cluster") || instruction.has_modifier("async")) return {};
  if (opcode == "ld" || opcode == "ldu") return {make_access(instruction, AccessKind::read)};
  if (opcode == "st") return {make_access(instruction, AccessKind::write)};
  if (opcode == "atom" || opcode == "red") return {make_access(instruction, AccessKind::atomic)};
  if (opcode == "ldmatrix") return get_matrix_accesses(instruction, AccessKind::read);
  if (opcode == "stmatrix") return get_matrix_accesses(instruction, AccessKind::write);
  if (opcode == "wmma" && !instruction.has_modifier("mma"))
    return get_fragment_accesses(instruction);
  return {};
}

constexpr std::array<std::string_view, 6> space_names{"",      "global", "shared",
                                                      "local", "const",  "param"};

}  // namespace

std::string_view get_space_name(Space space) {
  return space_names.at(static_cast<std::size_t>(space));
}

std::optional<Space> parse_space(std::string_view modifier) {
  const auto found = std::find(space_names.begin() + 1, space_names.end(),
                               modifier.substr(0, modifier.find("::")));
  if (found == space_names.end()) return std::nullopt;
  return static_cast<Space>(found - space_names.begin());
}

std::vector<MemoryAccess> get_memory_accesses(const Instruction& instruction) {
  Accesses accesses = describe_accesses(instruction);
  const auto is_malformed = [&](const MemoryAccess& access) {
    if (access.byte_count <= 0 || access.address_index >= instruction.operands.size()) return true;
    const Operand& address = instruction.operands[access.address_index];
    return address.kind != Operand::Kind::address || address.items.size() != 1;
  };
  if (std::ranges::any_of(accesses, is_malformed)) accesses.clear();
  return accesses;
}

InstructionClass classify_instruction(const Instruction& instruction) {
  static const std::map<std::string_view, Class> table = make_opcode_table();
  const std::string& opcode = instruction.opcode;
  if (const auto found = table.find(opcode); found != table.end()) return found->second;
  if (opcode == "bar" || opcode == "barrier") return classify_barrier(instruction);
  if (opcode == "cp" && is_copy_control(instruction)) return Class::hint;
  if (opcode == "wmma" && instruction.has_modifier("mma")) return Class::warp_collective;
  return get_memory_accesses(instruction).empty() ? Class::unknown : Class::memory;
}

bool has_result(const Instruction& instruction) {
  if (instruction.operands.empty()) return false;
  const std::string& opcode = instruction.opcode;
  const Operand::Kind kind = instruction.operands.front().kind;
  if (opcode == "call") return kind == Operand::Kind::list;
  if (opcode == "bar" || opcode == "barrier") return instruction.has_modifier("red");
  return kind != Operand::Kind::address && opcode != "bra" && opcode != "brx" &&
         opcode != "nanosleep";
}

bool is_fence(const Instruction& instruction) {
  return instruction.opcode == "fence" || instruction.opcode == "membar" ||
         instruction.has_modifier("acquire") || instruction.has_modifier("release") ||
         instruction.has_modifier("acq_rel");
}

bool orders_memory(const Instruction& instruction) {
  if (is_fence(instruction)) return true;
  return (instruction.opcode == "ld" || instruction.opcode == "st") &&
         (instruction.has_modifier("volatile") || instruction.has_modifier("relaxed"));
}

const Operand* find_callee(const Instruction& call) {
  const std::size_t index = has_result(call) ? 1 : 0;
  return index < call.operands.size() ? &call.operands[index] : nullptr;
}

}  // namespace cutune::binary::ptx
