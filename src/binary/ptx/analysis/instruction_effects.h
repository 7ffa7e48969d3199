// What an instruction does, as far as the analyses and the passes need to know.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "binary/ptx/ast.h"
#include "binary/ptx/checker_interface.h"

namespace cutune::binary::ptx {

enum class InstructionClass : std::uint8_t {
  arithmetic,  ///< Its results depend on its operands only.
  memory,      ///< `get_memory_accesses` describes it.
  texture,
  branch,
  call,
  exit,  ///< `ret` too.
  trap,
  block_barrier,    ///< Every thread of the block takes part.
  partial_barrier,  ///< A named barrier with a thread count, or an mbarrier.
  warp_collective,  ///< It waits for other lanes: a shuffle, a vote, `__syncwarp`, an MMA.
  active_mask,
  fence,
  hint,  ///< It changes timing only.
  unknown,
};

InstructionClass classify_instruction(const Instruction& instruction);

/// Whether its first operand is a result.
bool has_result(const Instruction& instruction);

enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter };

/// "global" and so on; empty for `generic`.
std::string_view get_space_name(Space space);
std::optional<Space> parse_space(std::string_view modifier);

struct MemoryAccess {
  /// The lanes of a warp that pass one address, or for a matrix one row each.
  enum class Lanes : std::uint8_t { all, first_rows, rows_from_base };

  AccessKind kind = AccessKind::read;
  Space space = Space::generic;
  std::size_t address_index = 0;  ///< Among the operands.
  int byte_count = 0;
  int alignment = 1;
  /// An operand that replaces `byte_count`: a number of bytes, or a predicate that makes it 0.
  std::optional<std::size_t> size_index;
  Lanes lanes = Lanes::all;
  int row_count = 0;
  /// For `rows_from_base`: the operand that gives the row pitch in elements, and their size.
  std::optional<std::size_t> pitch_index;
  int element_size = 0;
};

/// Empty unless its class is `memory`.
std::vector<MemoryAccess> get_memory_accesses(const Instruction& instruction);

/// Whether it takes part in ordering the accesses of different threads: a fence, or a volatile,
/// relaxed, acquire or release load or store.
bool orders_memory(const Instruction& instruction);

/// A fence, or an access that acquires or releases. A volatile access is none.
bool is_fence(const Instruction& instruction);

/// The operand of a direct or indirect `call` that names its target; null if it is malformed.
const Operand* find_callee(const Instruction& call);

}  // namespace cutune::binary::ptx
