#include "tuning/compile_pipeline.h"

#include <algorithm>
#include <cmath>

#include "search/domain.h"
#include "support/interrupt.h"
#include "tuning/launch_features.h"

namespace cutune {
namespace {

// Enough to keep each compiler busy while the GPU works through a batch.
constexpr std::size_t queued_for_each_compiler = 4;
// Holds the default block size space, so that it is timed in one interleaved batch.
constexpr std::size_t min_queue_length = 64;
constexpr std::size_t min_learning_queue_length = 4;
constexpr std::size_t sample_without_times = 200;
// So that a time limit is met, and an adaptive search gets results before the compilers go idle.
constexpr std::size_t short_batch = 4;

SearchLimits with_job_budget(SearchLimits limits, const Instance& instance) {
  if (limits.budget || limits.seconds) return limits;
  const Budget& budget = instance.job().budget;
  limits.budget = budget.configurations;
  limits.seconds = budget.seconds;
  if (const auto valid = budget.fraction_of_space ? instance.space().count() : std::nullopt) {
    const auto share = static_cast<std::size_t>(
        std::ceil(*budget.fraction_of_space * static_cast<double>(*valid)));
    limits.budget = std::min(limits.budget.value_or(share), share);
  }
  return limits;
}

/// If `space` is too large to enumerate, each slice covers all of it and only their seeds differ.
std::shared_ptr<const Domain> make_domain(const Space& space, const Slice& slice) {
  auto whole = std::make_shared<const Domain>(space);
  if (slice.count == 1 || !whole->listed()) return whole;
  std::vector<Point> points;
  for (std::size_t i = slice.index; i < whole->listed()->size(); i += slice.count)
    points.push_back((*whole->listed())[i]);
  return std::make_shared<const Domain>(space.parameters(), std::move(points));
}

/// Returns nullopt if `parameters` has a value that is not in `space`.
std::optional<Point> find_point(const Space& space, const Scope& parameters) {
  Point point;
  for (const auto& [name, values] : space.parameters()) {
    const auto value = parameters.find(name);
    const auto found =
        value == parameters.end() ? values.end() : std::ranges::find(values, value->second);
    if (found == values.end()) return std::nullopt;
    point.push_back(found - values.begin());
  }
  return space.contains(point) ? std::optional(point) : std::nullopt;
}

}  // namespace

CompilePipeline::CompilePipeline(const Planner& planner, SearchLimits limits, Feedback feedback)
    : planner_(planner),
      limits_(with_job_budget(std::move(limits), planner.instance())),
      compiles_each_(planner.compiles_each()),
      domain_(make_domain(planner.instance().space(), limits_.slice)) {
  if (limits_.budget && limits_.slice.count > 1) {
    // Each slice has the baseline, and an equal part of the remaining budget.
    const auto [index, count] = limits_.slice;
    limits_.budget = 1 + (*limits_.budget - 1 + count - 1 - index) / count;
  }
  const Instance& instance = planner.instance();
  SearchOptions options{
      .strategy = limits_.strategy,
      .budget = limits_.budget,
      .seed = limits_.seed + limits_.slice.index,
      .until_stopped = limits_.seconds && !limits_.budget,
      .slow_evaluations = compiles_each_,
      .parallel = planner.parallel(),
      .features = [&instance](const Point& point) { return launch_features(instance, point); },
      .warm_start = std::move(limits_.warm_start)};
  strategy_ = make_strategy(domain_, options);
  if (feedback == Feedback::none && strategy_->learns()) {
    if (!limits_.budget && !limits_.seconds) limits_.budget = sample_without_times;
    strategy_ = make_strategy(domain_, {"random", limits_.budget, limits_.seed});
  }
  refill();
}

void CompilePipeline::tell(const std::vector<Trial>& trials) {
  for (; reported_count_ < trials.size(); ++reported_count_) {
    const Trial& trial = trials[reported_count_];
    const std::optional<Timing>& timing = trials[trial.same_as.value_or(reported_count_)].timing;
    if (const auto point = find_point(planner_.instance().space(), trial.parameters)) {
      strategy_->tell(*point, timing ? std::optional(timing->microseconds.value) : std::nullopt);
    }
  }
}

void CompilePipeline::refill() {
  // An adaptive search does best with just enough in flight to keep the compilers busy.
  const std::size_t room =
      strategy_->learns()
          ? std::max(planner_.parallel(), min_learning_queue_length)
          : std::max(min_queue_length, queued_for_each_compiler * planner_.parallel());
  while (compiling_.size() < room && !strategy_->is_finished()) {
    for (const Point& point : strategy_->ask(room - compiling_.size())) start(point);
  }
}

void CompilePipeline::start(const Point& point) {
  if (started_.insert(point).second)
    compiling_.push_back(planner_.start(planner_.instance().space().values_at(point)));
}

void CompilePipeline::enqueue_resumed_configurations(const std::vector<Scope>& configurations) {
  if (!strategy_->learns() || configurations.empty()) return;
  std::list<Candidate> proposed = std::exchange(compiling_, {});
  std::set<std::string> earlier;
  for (const Scope& parameters : configurations) {
    const std::optional<Point> point = find_point(planner_.instance().space(), parameters);
    if (point && domain_->contains(*point)) start(*point);
    earlier.insert(to_text(parameters));
  }
  // Configurations that the search already proposed are resumed ones, or else follow all of those.
  std::stable_partition(proposed.begin(), proposed.end(), [&](const Candidate& it) {
    return earlier.contains(to_text(it.trial.parameters));
  });
  compiling_.splice(compiling_.end(), proposed);
}

std::optional<std::size_t> CompilePipeline::planned() const {
  const auto& listed = domain_->listed();
  if (!listed || (strategy_->learns() && !limits_.budget)) return limits_.budget;
  return std::min(limits_.budget.value_or(listed->size()), listed->size());
}

bool CompilePipeline::is_over() const {
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  return compiling_.empty() || emitted_count_ == limits_.budget ||
         (limits_.seconds && spent.count() > *limits_.seconds);
}

std::vector<PlannedLaunch> CompilePipeline::next_batch(const std::vector<Trial>& trials) {
  const Scope& baseline = trials.front().parameters;
  if (strategy_->learns()) {
    tell(trials);
    refill();
  }
  std::vector<PlannedLaunch> batch;
  while (batch.empty() && !is_over()) {
    os::throw_if_interrupted();
    if (!compiling_.front().is_ready())
      compiling_.front().compilation.wait_for(std::chrono::milliseconds(5));
    for (auto it = compiling_.begin();
         it != compiling_.end() && emitted_count_ != limits_.budget;) {
      if ((limits_.seconds || (strategy_->learns() && compiles_each_)) &&
          batch.size() == short_batch)
        break;
      // The last budget slot is assigned in search order, not in order of compile completion.
      const bool overtakes_last =
          limits_.budget && std::next(it) == compiling_.end() && it != compiling_.begin();
      if (!it->is_ready() || overtakes_last) {
        ++it;
        continue;
      }
      if (it->trial.parameters != baseline) {
        batch.push_back(planner_.finish(std::move(*it)));
        ++emitted_count_;
      }
      it = compiling_.erase(it);
    }
    // If nothing needs compiling, the search can get this batch's results before choosing the next.
    if (batch.empty() || !strategy_->learns() || compiles_each_) refill();
  }
  return batch;
}

bool CompilePipeline::covered_space(const Scope& baseline) const {
  // The baseline is tried first, whether it is proposed late or never.
  const std::optional<Point> point = find_point(planner_.instance().space(), baseline);
  const bool adds_a_point = point && domain_->contains(*point) && !started_.contains(*point);
  const auto is_baseline = [&](const Candidate& it) { return it.trial.parameters == baseline; };
  const auto& listed = domain_->listed();
  return listed && started_.size() + (adds_a_point ? 1 : 0) == listed->size() &&
         std::ranges::all_of(compiling_, is_baseline);
}

}  // namespace cutune
