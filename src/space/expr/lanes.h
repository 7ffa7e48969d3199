// Evaluates a tree for a block of values at once, which amortizes the cost of traversal.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "core/number.h"
#include "space/expr/node.h"

namespace cutune::language {

constexpr std::size_t lane_count = 128;
using Block = std::array<Number, lane_count>;

/// One number for each lane, or one for all lanes.
struct Lanes {
  const Number* numbers = nullptr;
  bool uniform = false;

  Number operator[](std::size_t lane) const { return numbers[uniform ? 0 : lane]; }
};

/// Supports only numbers. A lane that fails, or needs strings or lists, is invalid in the result,
/// and the caller falls back to the scalar `evaluate` for that lane.
class LaneEvaluator {
 public:
  explicit LaneEvaluator(Slots slots) : slots_(std::move(slots)), inputs_(slots_.size()) {}

  /// Binds the null `slot` to `lanes`, whose numbers are not copied.
  void set(std::size_t slot, Lanes lanes) { inputs_[slot] = lanes; }

  /// The result is valid until the next call.
  Lanes evaluate(const Node& node) { return evaluate(node, 0); }

 private:
  /// Each method may write to the scratch blocks from index `spare` on, and returns no later block.
  Lanes evaluate(const Node& node, std::size_t spare);
  Lanes chain(const Node& node, std::size_t spare);
  Lanes choice(const Node& node, std::size_t spare);
  Lanes lookup(const Node& node, std::size_t spare);
  Lanes uniform(Number number, std::size_t spare);

  Block& scratch(std::size_t index);
  const Value* constant(const Node& node) const;

  Slots slots_;
  std::vector<Lanes> inputs_;
  std::deque<Block> scratch_;
};

}  // namespace cutune::language
