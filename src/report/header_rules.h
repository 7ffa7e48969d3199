// The part of a header that decides whether a launch is valid for a size, and computes its shape.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "analysis/size_domain.h"
#include "core/result.h"

namespace cutune {

class CppRecord;

/// The GPUs whose limits a rule must be valid for.
enum class GpuScope : std::uint8_t { measured, any };

class HeaderRules {
 public:
  /// `size` describes the header's `Size`, and must outlive this object.
  explicit HeaderRules(const CppRecord& size) : size_(size) {}

  /// Returns the index of the rule that accepts the sizes of `domain` at which `trial` satisfies
  /// the `size_rules` of `result`. Returns nullopt if those rules cannot be translated. Equal rules
  /// share an index.
  std::optional<int> add_rule(const Result& result, const Trial& trial,
                              const analysis::SizeDomain& domain, GpuScope gpus);

  /// `bool apply_rule(int rule, const Size&, Shape&)`, and what it calls.
  std::string format_source() const;

 private:
  const CppRecord& size_;
  std::map<std::string, int> index_by_code_;
  bool needs_arithmetic_ = false;
};

}  // namespace cutune
