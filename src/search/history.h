// The points of a search and their measured times.
#pragma once

#include <map>
#include <optional>
#include <random>
#include <vector>

#include "space/solver/space.h"

namespace cutune {

class History {
 public:
  struct Entry {
    Point point;
    bool is_pending = true;
    std::optional<double> microseconds;
  };

  /// Entries are in insertion order, and their indices are stable.
  const std::vector<Entry>& entries() const { return entries_; }
  std::size_t result_count() const { return result_count_; }

  /// Returns the index of the entry for `point`, adding a pending entry if there is none.
  std::size_t add(const Point& point);
  /// Returns false, with no effect, if `point` already has a result.
  bool record(const Point& point, std::optional<double> microseconds);

  /// A bounded number of entries for the model: all of a short history, else the latest pending
  /// ones, the fastest, and a random sample of the rest.
  std::vector<std::size_t> select_training_subset(std::mt19937_64& random) const;

  /// The scores of the entries `numbers` relative to each other; nullopt for a pending entry.
  std::vector<std::optional<float>> scores(const std::vector<std::size_t>& numbers) const;

  /// Up to `count` of the entries `numbers`, the fastest first. Entries with no time are omitted.
  std::vector<std::size_t> fastest(std::vector<std::size_t> numbers, std::size_t count) const;

 private:
  std::vector<Entry> entries_;
  std::map<Point, std::size_t> numbers_;
  std::size_t result_count_ = 0;
};

}  // namespace cutune
