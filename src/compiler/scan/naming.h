// A user may omit a name's namespaces.
#pragma once

#include <algorithm>
#include <functional>
#include <string>

namespace cutune::compile {

inline bool matches_name(const std::string& given, const std::string& full_name) {
  return full_name == given || full_name.ends_with("::" + given);
}

/// Returns the item named exactly `given`, else the only one of that name in any namespace, or
/// null.
template <typename Items, typename FullName = std::identity>
const Items::value_type* find_named(const Items& items, const std::string& given,
                                    FullName full_name = {}) {
  if (const auto exact = std::ranges::find(items, given, full_name); exact != items.end())
    return &*exact;
  const auto fits = [&](const std::string& name) { return matches_name(given, name); };
  if (std::ranges::count_if(items, fits, full_name) != 1) return nullptr;
  return &*std::ranges::find_if(items, fits, full_name);
}

}  // namespace cutune::compile
