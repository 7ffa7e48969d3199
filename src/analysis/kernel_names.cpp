#include "analysis/kernel_names.h"

#include <map>
#include <set>
#include <string>

namespace cutune {

void disambiguate_kernel_names(const std::vector<Report*>& reports) {
  std::set<std::string> shared_names;
  for (const Report* report : reports) {
    std::map<std::string, std::string> first_entries;
    for (const Result& result : report->results) {
      if (result.entry.empty()) continue;
      if (first_entries.try_emplace(result.kernel, result.entry).first->second != result.entry)
        shared_names.insert(result.kernel);
    }
  }
  for (Report* report : reports) {
    for (Result& result : report->results) {
      if (!result.entry.empty() && shared_names.contains(result.kernel))
        result.kernel += "." + result.entry;
    }
  }
}

}  // namespace cutune
