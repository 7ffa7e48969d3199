// The state common to all strategies: the budget, and the points that must not be proposed again.
#pragma once

#include <limits>
#include <set>

#include "search/domain.h"
#include "search/strategy.h"

namespace cutune {

class StrategyBase : public Strategy {
 public:
  std::string name() const final { return name_; }

  std::vector<Point> ask(std::size_t count) final {
    std::vector<Point> batch;
    while (batch.size() < count && !is_finished()) {
      std::optional<Point> point = select_next_point();
      if (!point) {
        finish();
        break;
      }
      --budget_left_;
      take(*point);
      batch.push_back(std::move(*point));
    }
    return batch;
  }

  void tell(const Point& point, std::optional<double> microseconds) final {
    take(point);
    add_observation(point, microseconds);
  }

  bool is_finished() const final { return budget_left_ == 0 || untaken_ == 0; }

 protected:
  StrategyBase(std::string name, std::shared_ptr<const Domain> domain, const SearchOptions& options)
      : domain_(std::move(domain)),
        random_(options.seed),
        name_(std::move(name)),
        budget_left_(options.budget.value_or(unlimited)) {
    if (const auto& listed = domain_->listed()) untaken_ = listed->size();
  }

  /// The points that were proposed or passed to `tell`.
  const std::set<Point>& taken() const { return taken_; }
  void finish() { budget_left_ = 0; }

  std::shared_ptr<const Domain> domain_;
  std::mt19937_64 random_;

 private:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// Returns a valid point outside `taken()`, or nullopt if there is none.
  virtual std::optional<Point> select_next_point() = 0;
  virtual void add_observation(const Point& point, std::optional<double> microseconds) = 0;

  void take(const Point& point) {
    // A baseline may violate the constraints.
    if (taken_.insert(point).second && domain_->contains(point)) --untaken_;
  }

  std::string name_;
  std::size_t budget_left_;
  std::size_t untaken_ = unlimited;
  std::set<Point> taken_;
};

}  // namespace cutune
