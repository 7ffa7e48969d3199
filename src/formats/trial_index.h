// Finds a trial by its parameters, its only identifier across files.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/result.h"

namespace cutune {

/// Equal for equal `values`, regardless of representation: 1, 1.0 or true.
std::string make_key(const Scope& values);

bool have_same_names(const Scope& a, const Scope& b);

class TrialIndex {
 public:
  explicit TrialIndex(const std::vector<Trial>& trials);

  std::optional<std::size_t> find(const Scope& parameters) const;

 private:
  std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace cutune
