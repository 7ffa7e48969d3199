#include "analysis/replay.h"

#include "search/domain.h"
#include "support/error.h"

namespace cutune {

Replay::Replay(const RecordedRun& recorded) {
  std::vector<Point> points;
  for (const auto& [point, microseconds] : recorded.configurations) {
    times_.emplace(point, microseconds);
    points.push_back(point);
  }
  domain_ = std::make_shared<const Domain>(recorded.parameters, std::move(points));
}

Replay::Outcome Replay::run(const SearchOptions& options, std::size_t batch) const {
  if (batch == 0) throw InputError("A batch must hold at least one configuration.");
  const std::unique_ptr<Strategy> strategy = make_strategy(domain_, options);
  Outcome outcome{strategy->name()};
  while (!strategy->is_finished()) {
    for (const Point& point : strategy->ask(batch)) {
      outcome.microseconds.push_back(times_.at(point));
      strategy->tell(point, outcome.microseconds.back());
    }
  }
  return outcome;
}

WarmStart make_warm_start(const RecordedRun& recorded) {
  WarmStart results;
  for (const auto& [point, microseconds] : recorded.configurations)
    results.emplace_back(values_at(recorded.parameters, point), microseconds);
  return results;
}

}  // namespace cutune
