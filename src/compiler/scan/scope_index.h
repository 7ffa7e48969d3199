// The enclosing scopes of each token of a file, precomputed so that each lookup is cheap.
#pragma once

#include <string>
#include <vector>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

/// A subset of a file's tokens.
class TokenSet {
 public:
  explicit TokenSet(const Tokens& code) : holds_(code.size()) {}

  /// From `first` up to, but not including, `stop`.
  void add(std::size_t first, std::size_t stop);
  bool contains(std::size_t index) const { return index < holds_.size() && holds_[index]; }

 private:
  std::vector<bool> holds_;
};

class ScopeIndex {
 public:
  explicit ScopeIndex(const ScannedFile& file);

  /// Returns null outside any function's parameters and body.
  const Declaration* function_around(std::size_t index) const;
  bool is_in_record(std::size_t index) const { return in_records_.contains(index); }
  /// The declarations that contain the token, from the outermost inwards.
  std::vector<const Declaration*> get_declarations_around(std::size_t index) const;

 private:
  TokenSet in_records_;
  std::vector<const Declaration*> functions_;  ///< In source order.
  /// In source order, with each record before its members.
  std::vector<const Declaration*> declarations_;
  std::vector<std::size_t> parents_;  ///< Indexes into `declarations_`; its size for none.
};

}  // namespace cutune::compile
