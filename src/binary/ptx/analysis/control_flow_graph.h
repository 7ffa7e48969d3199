// The basic blocks of a function.
#pragma once

#include <cstddef>
#include <vector>

#include "binary/ptx/ast.h"

namespace cutune::binary::ptx {

struct BasicBlock {
  /// Indices into the function's body. A block may be empty.
  std::vector<std::size_t> instructions;
  /// A conditional branch lists its target first, and then the block that follows it.
  std::vector<std::size_t> successors;
  bool is_in_loop = false;
};

class ControlFlowGraph {
 public:
  /// `body` has been through `make_names_unique`.
  explicit ControlFlowGraph(const std::vector<Statement>& body);

  /// In the order of the text; the first is the entry.
  const std::vector<BasicBlock>& get_blocks() const { return blocks_; }
  /// The reachable blocks, each before its successors but for the edges that close a loop.
  const std::vector<std::size_t>& get_reverse_postorder() const { return reverse_postorder_; }

 private:
  void compute_order();
  void mark_loops();

  std::vector<BasicBlock> blocks_;
  std::vector<std::size_t> reverse_postorder_;
};

}  // namespace cutune::binary::ptx
