#include "binary/ptx/analysis/control_flow_graph.h"

#include <algorithm>
#include <map>

#include "binary/ptx/analysis/instruction_effects.h"

namespace cutune::binary::ptx {
namespace {

bool ends_block(const Instruction& instruction) {
  const InstructionClass instruction_class = classify_instruction(instruction);
  return instruction_class == InstructionClass::branch ||
         instruction_class == InstructionClass::exit || instruction_class == InstructionClass::trap;
}

}  // namespace

ControlFlowGraph::ControlFlowGraph(const std::vector<Statement>& body) : blocks_(1) {
  std::map<std::string_view, std::size_t> labels;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (const auto* label = std::get_if<Label>(&body[i])) {
      if (!blocks_.back().instructions.empty()) blocks_.emplace_back();
      labels[label->name] = blocks_.size() - 1;
    } else if (const auto* instruction = std::get_if<Instruction>(&body[i])) {
      blocks_.back().instructions.push_back(i);
      if (ends_block(*instruction)) blocks_.emplace_back();
    }
  }
  for (std::size_t i = 0; i + 1 < blocks_.size(); ++i) {
    BasicBlock& block = blocks_[i];
    const auto& last = std::get<Instruction>(body[block.instructions.back()]);
    if (last.opcode == "bra" && !last.operands.empty()) {
      const auto target = labels.find(last.operands.front().text);
      if (target != labels.end()) block.successors.push_back(target->second);
    } else if (last.opcode == "brx") {
      // Every label is a superset of its table of targets.
      for (const auto& [name, target] : labels) block.successors.push_back(target);
    }
    if (last.guard || !ends_block(last)) block.successors.push_back(i + 1);
  }
  compute_order();
  mark_loops();
}

void ControlFlowGraph::compute_order() {
  std::vector<bool> is_visited(blocks_.size());
  is_visited[0] = true;
  // Each entry is a block and the index of its next successor.
  std::vector<std::pair<std::size_t, std::size_t>> stack{{0, 0}};
  while (!stack.empty()) {
    const auto [block, next] = stack.back();
    if (next == blocks_[block].successors.size()) {
      reverse_postorder_.push_back(block);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    const std::size_t successor = blocks_[block].successors[next];
    if (!is_visited[successor]) stack.emplace_back(successor, 0);
    is_visited[successor] = true;
  }
  std::ranges::reverse(reverse_postorder_);
}

/// The second pass of Kosaraju's algorithm for strongly connected components.
void ControlFlowGraph::mark_loops() {
  std::vector<std::vector<std::size_t>> predecessors(blocks_.size());
  for (const std::size_t block : reverse_postorder_) {
    for (const std::size_t successor : blocks_[block].successors)
      predecessors[successor].push_back(block);
  }
  std::vector<bool> is_assigned(blocks_.size());
  for (const std::size_t root : reverse_postorder_) {
    if (is_assigned[root]) continue;
    is_assigned[root] = true;
    std::vector<std::size_t> component{root};
    for (std::size_t i = 0; i < component.size(); ++i) {
      for (const std::size_t predecessor : predecessors[component[i]]) {
        if (!is_assigned[predecessor]) component.push_back(predecessor);
        is_assigned[predecessor] = true;
      }
    }
    const bool is_cyclic = component.size() > 1 || std::ranges::count(predecessors[root], root) > 0;
    for (const std::size_t block : component) blocks_[block].is_in_loop = is_cyclic;
  }
}

}  // namespace cutune::binary::ptx
