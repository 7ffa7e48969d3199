// The Arguments and ReferenceArguments of a T1 file.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "job/input/json_node.h"

namespace cutune {

/// T1 has forms that are not Python: `max(p)` is the largest of all the values of `p`.
class T1Expressions {
 public:
  void abbreviate(std::string form, std::string meaning);
  Expression read(const JsonNode& node) const;

 private:
  std::vector<std::pair<std::string, std::string>> forms_;
};

/// Returns the items under `key`, which may be missing or hold one item instead of a list.
std::vector<JsonNode> t1_list(const JsonNode& parent, std::string_view key);

void read_t1_arguments(const JsonNode& kernel, const T1Expressions& expressions, Job& job);

}  // namespace cutune
