#include "analysis/replay.h"

#include <algorithm>

#include "space/make_space.h"
#include "support/expect.h"

namespace cutune::test {
namespace {

using Times = std::vector<std::optional<double>>;

/// Half of a square's points, each with a time of its own but for one failure.
RecordedRun chequered() {
  RecordedRun run{.parameters = {parameter("a", "range(20)"), parameter("b", "range(20)")}};
  for (std::uint32_t a = 0; a < 20; ++a) {
    for (std::uint32_t b = a % 2; b < 20; b += 2)
      run.configurations.push_back({{a, b}, 500 - 20 * a - b});
  }
  run.configurations[7].microseconds.reset();
  return run;
}

TEST(Replay, EvaluatesExactlyTheRecordedConfigurationsWithEveryStrategy) {
  const RecordedRun run = chequered();
  Times recorded;
  for (const auto& configuration : run.configurations)
    recorded.push_back(configuration.microseconds);
  std::ranges::sort(recorded);
  for (const std::string& strategy : strategy_names()) {
    Times times = Replay(run).run({strategy, 1000}, 16).microseconds;
    std::ranges::sort(times);
    EXPECT_EQ(times, recorded) << strategy;
  }
}

TEST(Replay, RepeatsItselfForOneSeedAndSaysWhichStrategyRan) {
  const Replay replay(chequered());
  const Replay::Outcome outcome = replay.run({.budget = 20, .seed = 3}, 16);
  EXPECT_EQ(outcome.strategy, "model");
  EXPECT_EQ(outcome.microseconds.size(), 20U);
  EXPECT_NE(outcome.microseconds, replay.run({.budget = 20, .seed = 4}, 16).microseconds);
  EXPECT_EQ(outcome.microseconds, replay.run({.budget = 20, .seed = 3}, 16).microseconds);
}

TEST(Replay, HidesTheTimesThatWereNotAskedFor) {
  RecordedRun run = chequered();
  const Times seen = Replay(run).run({"model", 30}, 1).microseconds;
  for (auto& [point, time] : run.configurations) {
    if (std::ranges::find(seen, time) == seen.end()) time = 0.5;
  }
  EXPECT_EQ(Replay(run).run({"model", 30}, 1).microseconds, seen);
}

TEST(Replay, FindsTheOptimumAtOnceWhenWarmedByTheSameRun) {
  const RecordedRun run = chequered();
  EXPECT_EQ(Replay(run).run({.budget = 1, .warm_start = make_warm_start(run)}, 1).microseconds,
            Times{run.optimum()});
}

TEST(Replay, RejectsAnEmptyBatch) {
  EXPECT_TRUE(contains(get_error_message([] { Replay(chequered()).run({}, 0); }), "at least one"));
}

}  // namespace
}  // namespace cutune::test
