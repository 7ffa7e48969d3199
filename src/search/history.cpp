#include "search/history.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "search/scores.h"
#include "space/solver/draw.h"

namespace cutune {
namespace {

// The model's cost is cubic in these counts.
constexpr std::size_t max_results_digested = 192;
constexpr std::size_t max_pending_digested = 64;

}  // namespace

std::size_t History::add(const Point& point) {
  const auto [place, is_new] = numbers_.try_emplace(point, entries_.size());
  if (is_new) entries_.push_back({point});
  return place->second;
}

bool History::record(const Point& point, std::optional<double> microseconds) {
  Entry& entry = entries_[add(point)];
  if (!entry.is_pending) return false;
  entry.is_pending = false;
  if (microseconds && std::isfinite(*microseconds)) entry.microseconds = microseconds;
  ++result_count_;
  return true;
}

std::vector<std::size_t> History::select_training_subset(std::mt19937_64& random) const {
  std::set<std::size_t> chosen;
  std::vector<std::size_t> results;
  for (std::size_t number = entries_.size(); number-- > 0;) {
    if (!entries_[number].is_pending) {
      results.push_back(number);
    } else if (chosen.size() < max_pending_digested) {
      chosen.insert(number);
    }
  }
  const std::size_t size = chosen.size() + std::min(results.size(), max_results_digested);
  for (const std::size_t number : fastest(results, max_results_digested / 2)) chosen.insert(number);
  shuffle_front(results, max_results_digested, random);
  for (auto next = results.begin(); chosen.size() < size; ++next) chosen.insert(*next);
  return {chosen.begin(), chosen.end()};
}

std::vector<std::optional<float>> History::scores(const std::vector<std::size_t>& numbers) const {
  std::vector<std::optional<double>> times;
  for (const std::size_t number : numbers) {
    if (!entries_[number].is_pending) times.push_back(entries_[number].microseconds);
  }
  const std::vector<float> known = compute_scores(times);
  std::vector<std::optional<float>> scores(numbers.size());
  auto next = known.begin();
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    if (!entries_[numbers[k]].is_pending) scores[k] = *next++;
  }
  return scores;
}

std::vector<std::size_t> History::fastest(std::vector<std::size_t> numbers,
                                          std::size_t count) const {
  std::erase_if(numbers, [&](std::size_t number) { return !entries_[number].microseconds; });
  std::vector<std::size_t> best(std::min(count, numbers.size()));
  const auto by_time = [&](std::size_t a, std::size_t b) {
    return std::pair(entries_[a].microseconds, a) < std::pair(entries_[b].microseconds, b);
  };
  std::partial_sort_copy(numbers.begin(), numbers.end(), best.begin(), best.end(), by_time);
  return best;
}

}  // namespace cutune
