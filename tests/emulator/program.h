// A kernel and the functions that it calls, decoded for execution.
#pragma once

#include <map>
#include <string>

#include "binary/ptx/ast.h"
#include "emulator/warp.h"

namespace cutune::test::emulator {

namespace ptx = binary::ptx;

/// As on sm_90, where a block's own shared memory starts at this address.
constexpr Word reserved_shared_bytes = 1024;

struct Step {
  enum class Kind : std::uint8_t { plain, jump, return_jump, exit, yield, warp_sync, block_sync };
  enum class Reduction : std::uint8_t { none, count, all, any };
  Kind kind = Kind::plain;
  Execute execute;  ///< May be empty.
  std::optional<Slot> guard;
  bool is_guard_negated = false;
  std::size_t target = 0;  ///< A jump's step.
  Slot source = 0;         ///< A return address, a member mask, or a barrier's predicate.
  Slot result = slots::sink;
  Reduction reduction = Reduction::none;
};

struct Program {
  /// A function precedes its callers, so the lanes at the lowest index are the ones to run next.
  std::vector<Step> steps;
  std::size_t entry = 0;
  std::vector<Word> initial_values = std::vector<Word>(slots::count);  ///< By slot.
  Word frame_bytes = 0;
  Word static_shared_bytes = 0;
  /// Where a launch puts each argument.
  std::vector<std::vector<std::byte>> parameters;
};

/// The addresses of a module's `.global` and `.const` variables.
using VariableAddresses = std::map<std::string, Word>;

/// An instruction that is not supported throws std::logic_error when it runs. Recursion is not
/// supported.
Program decode_kernel(const ptx::Module& module, const ptx::Function& kernel,
                      const VariableAddresses& addresses);

}  // namespace cutune::test::emulator
