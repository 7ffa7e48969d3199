#include "analysis/set_cover.h"

#include <algorithm>
#include <map>
#include <set>

namespace cutune {
namespace {

using Indexes = std::vector<std::size_t>;

constexpr std::size_t max_steps = 20'000'000;

/// Branch and bound, whose first descent is the greedy cover.
class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<Indexes>& needs)
      : options_of_(needs.size()), times_met_(needs.size()) {
    for (std::size_t need = 0; need < needs.size(); ++need) {
      for (const std::size_t option : needs[need]) needs_of_[option].push_back(need);
    }
    // Among options that cover the same needs, only the preferred one is kept.
    for (std::size_t need = 0; need < needs.size(); ++need) {
      std::set<Indexes> seen;
      for (const std::size_t option : needs[need]) {
        if (seen.insert(needs_of_[option]).second) options_of_[need].push_back(option);
      }
    }
    descend();
  }

  const Indexes& smallest() const { return smallest_; }

 private:
  /// The options of the uncovered need with the fewest options, those that cover most needs first.
  Indexes branches() {
    const Indexes* fewest = nullptr;
    for (std::size_t need = 0; need < options_of_.size(); ++need) {
      if (times_met_[need] == 0 && (!fewest || options_of_[need].size() < fewest->size()))
        fewest = &options_of_[need];
    }
    steps_ += options_of_.size();
    Indexes options = fewest ? *fewest : Indexes();
    std::ranges::stable_sort(options, std::greater(), [&](std::size_t option) {
      const Indexes& needs = needs_of_[option];
      steps_ += needs.size();
      return std::ranges::count_if(needs, [&](std::size_t need) { return times_met_[need] == 0; });
    });
    return options;
  }

  void descend() {
    const Indexes options = branches();
    if (options.empty()) smallest_ = chosen_;
    for (const std::size_t option : options) {
      if (!smallest_.empty() && (chosen_.size() + 1 >= smallest_.size() || steps_ > max_steps))
        return;
      chosen_.push_back(option);
      for (const std::size_t need : needs_of_[option]) ++times_met_[need];
      descend();
      for (const std::size_t need : needs_of_[option]) --times_met_[need];
      chosen_.pop_back();
    }
  }

  std::vector<Indexes> options_of_;
  std::map<std::size_t, Indexes> needs_of_;
  Indexes times_met_;
  Indexes chosen_;
  Indexes smallest_;
  std::size_t steps_ = 0;
};

}  // namespace

Indexes find_minimum_cover(const std::vector<Indexes>& needs) {
  const CoverSearch search(needs);
  Indexes choices;
  choices.reserve(needs.size());
  for (const Indexes& options : needs)
    choices.push_back(*std::ranges::find_first_of(options, search.smallest()));
  return choices;
}

}  // namespace cutune
