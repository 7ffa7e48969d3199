#include "tuning/backends/native_planner.h"

#include "support/files.h"
#include "support/hash.h"

namespace cutune {
namespace {

class NativePlanner final : public Planner {
 public:
  NativePlanner(const Instance& instance, Scope baseline)
      : Planner(instance), baseline_(std::move(baseline)) {}

  std::size_t parallel() const override { return 1; }
  bool compiles_each() const override { return false; }

  BaselinePlan prepare_baseline() override {
    const Job& job = instance().job();
    BaselinePlan baseline_plan{
        .baseline = finish(start_configuration(instance().configure(baseline_))),
        .problem = {.scope = instance().constants(), .plugin = job.native},
        .size_names = std::set<std::string>(),
        .result = {.source = job.native, .source_hash = os::sha256_of_file(job.native)}};
    if (job.reference)
      baseline_plan.reference =
          finish(start_configuration(instance().configure_reference(baseline_)));
    return baseline_plan;
  }

  PlannedLaunch finish(Candidate candidate) const override {
    PlannedLaunch planned{std::move(candidate.trial)};
    if (planned.trial.status != Status::legal) return planned;
    Launch& launch = planned.runnable.emplace().launch;
    for (const auto& [name, value] : planned.trial.parameters)
      launch.parameters[name] = to_text(value);
    return planned;
  }

 private:
  Candidate start_configuration(Configuration configuration) const override {
    return make_candidate(instance().job(), std::move(configuration));
  }

  Scope baseline_;
};

}  // namespace

std::unique_ptr<Planner> make_native_planner(const Instance& instance,
                                             std::vector<Scope> baselines) {
  return std::make_unique<NativePlanner>(instance, std::move(baselines.front()));
}

}  // namespace cutune
