#include "tuning/static_analysis.h"

#include <fmt/core.h>

#include <algorithm>

#include "job/baseline.h"
#include "tuning/best_selection.h"
#include "tuning/findings.h"

namespace cutune {

Result start_result(const Instance& instance, const BaselinePlan& baseline_plan,
                    const CompilePipeline& pipeline, const DeviceInfo& device) {
  Result result = baseline_plan.result;
  result.kernel = instance.job().name;
  result.variables = instance.variables();
  result.device = device;
  result.strategy = pipeline.strategy();
  for (const Parameter& parameter : instance.space().parameters())
    result.parameter_names.push_back(parameter.name);
  return result;
}

Result analyze(const Instance& instance, const PlannerFactory& make_planner,
               const std::string& architecture, const SearchLimits& limits) {
  const std::unique_ptr<Planner> planner = make_planner(instance, baseline_candidates(instance));
  CompilePipeline pipeline(*planner, limits, Feedback::none);
  const BaselinePlan baseline_plan = planner->prepare_baseline();
  Result result = start_result(instance, baseline_plan, pipeline,
                               {.name = architecture, .limits = instance.limits()});
  result.seed = limits.seed;
  if (instance.limits().sm_count == 0 &&
      baseline_plan.baseline.trial.parameters.contains("blocks_per_sm")) {
    result.assumptions.push_back("--sm-count " + to_text(instance.constants().at("sm_count")));
  }
  if (baseline_plan.reference && !baseline_plan.reference->runnable) {
    const Trial& reference = baseline_plan.reference->trial;
    result.failure =
        fmt::format("the reference {}: {}", failure_phrase(reference.status), reference.reason);
    result.failure_kind = FailureKind::fault;
  }
  for (std::vector<PlannedLaunch> batch{baseline_plan.baseline}; !batch.empty();
       batch = pipeline.next_batch(result.trials)) {
    for (PlannedLaunch& planned : batch) result.trials.push_back(std::move(planned.trial));
  }
  result.is_exhaustive = pipeline.covered_space(result.baseline().parameters);
  result.occupancy_choice = occupancy_choice(result);
  result.findings = compute_findings(result);
  if (std::ranges::count(result.trials, Status::legal, &Trial::status) == 0) {
    result.failure = format_no_valid_trial_error(result);
    result.failure_kind = FailureKind::no_valid_trial;
  }
  return result;
}

}  // namespace cutune
