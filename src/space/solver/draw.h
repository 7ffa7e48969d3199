// The standard distributions differ between libraries, and a seed must be reproducible anywhere.
#pragma once

#include <cstdint>
#include <random>
#include <utility>
#include <vector>

namespace cutune {

/// A number in [0, bound). The bias, at most bound / 2^64, is negligible.
inline std::uint64_t draw_below(std::uint64_t bound, std::mt19937_64& random) {
  return random() % bound;
}

/// Moves a random sample of `count` items, in random order, to the front.
template <typename Item>
void shuffle_front(std::vector<Item>& items, std::size_t count, std::mt19937_64& random) {
  for (std::size_t place = 0; place < count && place < items.size(); ++place) {
    std::swap(items[place], items[place + draw_below(items.size() - place, random)]);
  }
}

}  // namespace cutune
