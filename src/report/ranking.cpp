#include "report/ranking.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace cutune {

std::vector<std::size_t> rank_trials(const Result& result) {
  const auto place = [&](std::size_t index) {
    const Trial& trial = result.trials[index];
    const std::int64_t threads = trial.occupancy ? volume(trial.shape.block) : 0;
    const bool by_occupancy = trial.status == Status::legal && trial.occupancy;
    return std::tuple{index != result.best,
                      trial.status,
                      !trial.unverified_reason.empty(),
                      trial.timing ? median_us(trial) : 0,
                      by_occupancy ? -threads * trial.occupancy->blocks_per_sm : 0,
                      trial.shape.block};
  };
  std::vector<std::size_t> order(result.trials.size());
  std::iota(order.begin(), order.end(), 0);
  // An interrupt leaves trials that have neither failed nor been timed.
  std::erase_if(order, [&](std::size_t index) {
    return result.timed && result.trials[index].status == Status::legal;
  });
  std::ranges::stable_sort(order, {}, place);
  return order;
}

}  // namespace cutune
