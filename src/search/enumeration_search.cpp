#include "search/enumeration_search.h"

#include <numeric>

#include "search/strategy_base.h"
#include "space/solver/draw.h"

namespace cutune {
namespace {

class EnumerationSearch : public StrategyBase {
 public:
  EnumerationSearch(std::string name, std::shared_ptr<const Domain> domain, Order order,
                    const SearchOptions& options)
      : StrategyBase(std::move(name), std::move(domain), options) {
    if (const auto& listed = domain_->listed()) order_.resize(listed->size());
    std::iota(order_.begin(), order_.end(), 0);
    if (order == Order::shuffled) shuffle_front(order_, order_.size(), random_);
  }

  bool learns() const override { return false; }

 private:
  std::optional<Point> select_next_point() override {
    const auto& listed = domain_->listed();
    if (!listed) return domain_->sample_unvisited_point(taken(), random_);
    while (next_ < order_.size()) {
      const Point& point = (*listed)[order_[next_++]];
      if (!taken().contains(point)) return point;
    }
    return std::nullopt;
  }

  void add_observation(const Point& /*point*/, std::optional<double> /*microseconds*/) override {}

  std::vector<std::uint32_t> order_;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_enumeration_search(std::string name,
                                                  std::shared_ptr<const Domain> domain, Order order,
                                                  const SearchOptions& options) {
  return std::make_unique<EnumerationSearch>(std::move(name), std::move(domain), order, options);
}

}  // namespace cutune
