#include "formats/trial_index.h"

#include <algorithm>

namespace cutune {

std::string make_key(const Scope& values) {
  std::string key;
  for (const auto& [name, value] : values) {
    std::string text = to_text(value);
    if (std::holds_alternative<double>(value.data) && text.ends_with(".0"))
      text.resize(text.size() - 2);
    key.append(name).append(1, std::holds_alternative<std::string>(value.data) ? '"' : '=');
    key.append(text).append(1, '\0');
  }
  return key;
}

bool have_same_names(const Scope& a, const Scope& b) {
  const auto name = &Scope::value_type::first;
  return std::ranges::equal(a, b, {}, name, name);
}

TrialIndex::TrialIndex(const std::vector<Trial>& trials) {
  indices_.reserve(trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i)
    indices_.emplace(make_key(trials[i].parameters), i);
}

std::optional<std::size_t> TrialIndex::find(const Scope& parameters) const {
  const auto found = indices_.find(make_key(parameters));
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cutune
