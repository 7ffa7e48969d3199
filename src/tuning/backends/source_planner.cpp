#include "tuning/backends/source_planner.h"

#include <algorithm>

#include "job/binding.h"
#include "support/error.h"
#include "tuning/backends/compiling.h"
#include "tuning/backends/output_variables.h"
#include "tuning/parameter_effects.h"

namespace cutune {
namespace {

class SourcePlanner final : public Planner {
 public:
  SourcePlanner(const Instance& instance, const Toolchain& toolchain, std::vector<Scope> baselines)
      : Planner(instance),
        job_(instance.job()),
        toolchain_(toolchain),
        baselines_(std::move(baselines)) {
    if (job_.launch.axes() == 0)
      throw InputError(R"({}: give "threads" or "grid")", job_.file.string());
    // Not `start`: an expression that fails for the baseline is an error in the job.
    baseline_ = start_configuration(instance.configure(baselines_.front()));
    if (!job_.reference) return;
    if (!job_.reference->source.empty()) {
      reference_source_.emplace(job_.reference->source, job_.include_dirs, macro_names(job_));
    }
    reference_ = start_reference(baselines_.front());
  }

  std::size_t parallel() const override { return toolchain_.compiler.processes(); }

  bool compiles_each() const override { return effects().do_most_need_compilation(); }

  BaselinePlan prepare_baseline() override {
    settle_baseline();
    if (reference_) await(*reference_, instance().limits());
    const bool by_reference = !baseline_.trial.resources && reference_;
    const Candidate& typed = by_reference ? *reference_ : baseline_;
    if (!typed.trial.resources) {
      throw NothingValidError(
          "the baseline {}: {}{}", failure_phrase(baseline_.trial.status), baseline_.trial.reason,
          hint_for_template(job_, baseline_.configuration.scope, toolchain_.source));
    }
    reject_unset_constants(job_, typed);
    reject_unlisted_variables(job_, typed);
    const Toolchain toolchain = by_reference ? reference_toolchain() : toolchain_;
    const Signature signature = toolchain.compiler.signature(
        toolchain.source, make_variant(job_, by_reference ? reference_entry() : *job_.entry,
                                       typed.configuration, toolchain));
    binding_.emplace(instance(), signature.parameters, signature.symbols);
    output_variables_.emplace(job_, *typed.compilation.get().kernel);

    BaselinePlan baseline_plan{
        .baseline = output_variables_->bind(bind(baseline_)),
        .problem = {binding_->buffers(instance().constants(), typed.configuration),
                    instance().constants()},
        .result = make_result(job_, toolchain_, typed)};
    output_variables_->add_buffers(baseline_plan.problem);
    baseline_plan.result.assumptions = assumptions();
    baseline_plan.result.warnings = effects().unused(make_launch());
    if (reference_) baseline_plan.reference = output_variables_->bind(bind(*reference_), true);
    if (job_.is_thread_count_inferred)
      baseline_plan.guessed_buffers = binding_->with_default_count();
    if (!binding_->reads_files()) baseline_plan.size_names = binding_->names_in_counts();
    return baseline_plan;
  }

  PlannedLaunch finish(Candidate candidate) const override {
    return output_variables_->bind(finish_compiling(std::move(candidate), instance().limits(),
                                                    binding_->parameter_types(), make_launch()));
  }

 private:
  Toolchain reference_toolchain() const {
    return {toolchain_.compiler, reference_source_ ? *reference_source_ : toolchain_.source,
            toolchain_.architecture};
  }

  const TextTemplate& reference_entry() const {
    return job_.reference->entry ? *job_.reference->entry : *job_.entry;
  }

  ParameterEffects effects() const { return {instance(), toolchain_, baseline_.trial.parameters}; }

  Candidate start_configuration(Configuration configuration) const override {
    return start_compiling(instance(), std::move(configuration), *job_.entry, toolchain_);
  }

  Candidate start_reference(const Scope& baseline) const {
    return start_compiling(instance(), instance().configure_reference(baseline), reference_entry(),
                           reference_toolchain());
  }

  std::vector<std::string> assumptions() const {
    std::vector<std::string> all = job_.assumptions;
    if (!job_.is_bare_source()) return all;
    std::string names;
    for (const std::size_t buffer : binding_->with_default_count())
      names += (names.empty() ? "" : ", ") + binding_->get_name(buffer);
    if (!names.empty()) all.push_back("one element for each thread in " + names);
    // The job's baseline holds the values that the user or the source specified.
    Scope assumed = baseline_.trial.parameters;
    for (const auto& given : job_.baseline) assumed.erase(given.name);
    if (!assumed.empty()) all.push_back("the baseline " + to_text(assumed));
    return all;
  }

  void settle_baseline() {
    await(baseline_, instance().limits());
    for (std::size_t i = 1; baseline_.trial.status == Status::illegal && i < baselines_.size();
         ++i) {
      Candidate next = start(baselines_[i]);
      await(next, instance().limits());
      if (next.trial.status == Status::illegal) continue;
      baseline_ = std::move(next);
      if (reference_) reference_ = start_reference(baselines_[i]);
    }
  }

  LaunchFactory make_launch() const {
    return [this](const Configuration& configuration) { return binding_->launch(configuration); };
  }

  PlannedLaunch bind(const Candidate& candidate) const {
    return plan_launch(candidate, binding_->parameter_types(), make_launch());
  }

  const Job& job_;
  Toolchain toolchain_;
  std::optional<Source> reference_source_;
  std::vector<Scope> baselines_;
  Candidate baseline_;
  std::optional<Candidate> reference_;
  std::optional<Binding> binding_;
  std::optional<tuning::OutputVariables> output_variables_;
};

}  // namespace

PlannerFactory source_planners(const Toolchain& toolchain) {
  return [toolchain](const Instance& instance, std::vector<Scope> baselines) {
    return std::make_unique<SourcePlanner>(instance, toolchain, std::move(baselines));
  };
}

}  // namespace cutune
