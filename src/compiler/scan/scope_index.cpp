#include "compiler/scan/scope_index.h"

namespace cutune::compile {

void TokenSet::add(std::size_t first, std::size_t stop) {
  for (std::size_t i = first; i < std::min(stop, holds_.size()); ++i) holds_[i] = true;
}

ScopeIndex::ScopeIndex(const ScannedFile& file) : in_records_(file.code) {
  for (const Declaration& declaration : file.declarations) {
    declarations_.push_back(&declaration);
    if (declaration.kind == Declaration::Kind::function) functions_.push_back(&declaration);
    if (declaration.is_member) in_records_.add(declaration.first, declaration.last + 1);
  }
  // Unbalanced braces can put the declarations out of order.
  std::ranges::stable_sort(functions_, {}, &Declaration::name);
  std::ranges::stable_sort(declarations_, {}, &Declaration::first);
  const std::size_t count = declarations_.size();
  for (std::size_t i = 0; i < count; ++i) {
    std::size_t parent = i == 0 ? count : i - 1;
    while (parent < count && declarations_[parent]->last < declarations_[i]->first)
      parent = parents_[parent];
    parents_.push_back(parent);
  }
}

const Declaration* ScopeIndex::function_around(std::size_t index) const {
  const auto next = std::ranges::lower_bound(functions_, index, {}, &Declaration::name);
  return next != functions_.begin() && index <= next[-1]->last ? next[-1] : nullptr;
}

std::vector<const Declaration*> ScopeIndex::get_declarations_around(std::size_t index) const {
  std::vector<const Declaration*> around;
  const auto next = std::ranges::upper_bound(declarations_, index, {}, &Declaration::first);
  for (std::size_t i = next - declarations_.begin() - 1; i < parents_.size(); i = parents_[i]) {
    if (index <= declarations_[i]->last) around.insert(around.begin(), declarations_[i]);
  }
  return around;
}

}  // namespace cutune::compile
