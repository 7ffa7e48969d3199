#include "tuning/verification/other_sizes.h"

#include <algorithm>

#include "support/error.h"

namespace cutune::tuning {
namespace {

Sizes make_unit_multiples(Sizes sizes) {
  for (auto& [name, multiple] : sizes) multiple = 1;
  return sizes;
}

}  // namespace

OtherSizes::OtherSizes(const Instance& instance, const PlannerFactory& make_planner,
                       const BaselinePlan& baseline_plan, std::vector<double> reach,
                       Supervisor& supervisor, EquivalenceTester& tester, const Result& result)
    : instance_(instance),
      make_planner_(make_planner),
      supervisor_(supervisor),
      tester_(tester),
      result_(result),
      reach_(std::move(reach)),
      total_bytes_(total_bytes(baseline_plan.problem)) {
  if (!baseline_plan.size_names) return;
  const LaunchRule& rule = instance.job().launch;
  std::set<std::string> names = *baseline_plan.size_names;
  for (const Expression& axis : rule.grid.empty() ? rule.threads : rule.grid)
    names.insert(axis.names().begin(), axis.names().end());
  sizes_ = find_size_variables(instance, std::move(names));
}

Scope OtherSizes::get_prime_size() const {
  return scale_sizes(sizes_, make_unit_multiples(sizes_), 1);
}

std::optional<SizedJob> OtherSizes::plan_size(const Scope& changed_variables) const {
  const Trial& baseline = result_.baseline();
  try {
    SizedJob job{changed_variables, std::make_unique<Instance>(instance_.job(), instance_.limits(),
                                                               changed_variables)};
    // A baseline that breaks a constraint at the job's own size was given that way on purpose.
    if (job.instance->broken_constraint(baseline.parameters) &&
        !instance_.broken_constraint(baseline.parameters))
      return std::nullopt;
    job.planner = make_planner_(*job.instance, {baseline.parameters});
    job.baseline_plan = job.planner->prepare_baseline();
    job.baseline_plan.problem.seed = result_.seed;
    const PlannedLaunch& trusted = baseline.status == Status::ok
                                       ? job.baseline_plan.baseline
                                       : job.baseline_plan.get_reference_launch();
    if (!trusted.runnable || !job.baseline_plan.get_reference_launch().runnable)
      return std::nullopt;
    job.baseline = *trusted.runnable;
    return job;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const NothingValidError&) {
    return std::nullopt;
  }
}

/// False if it fails, or has dropped the tail: it no longer writes an output's last element. A
/// write shows only as a change, which an update in place may not make, so other data is tried too.
bool OtherSizes::set_reference(SizedJob& job) {
  constexpr std::uint64_t max_seed_count = 8;
  const double timeout = supervisor_.timeout();
  BaselinePlan& baseline_plan = job.baseline_plan;
  std::set<std::size_t> unseen_ends;
  for (std::size_t i = 0; i < reach_.size(); ++i) {
    if (reach_[i] == 1) unseen_ends.insert(i);
  }
  for (std::uint64_t attempt = 0; attempt < max_seed_count; ++attempt) {
    baseline_plan.problem.seed = result_.seed + attempt;
    if (attempt > 0) supervisor_.prepare(baseline_plan.problem);
    supervisor_.set_timeout(baseline_plan.get_reference_timeout(timeout));
    const Reply reply = supervisor_.set_reference(*baseline_plan.get_reference_launch().runnable);
    supervisor_.set_timeout(timeout);
    if (reply.status != Status::ok) return false;
    std::erase_if(unseen_ends, [&](std::size_t i) { return reply.reference->reach[i] == 1; });
    if (unseen_ends.empty()) return true;
  }
  return false;
}

bool OtherSizes::load_if_valid(const Sizes& multiples, bool may_be_out_of_bounds) {
  std::optional<SizedJob> job = plan_size(scale_sizes(sizes_, multiples, 1));
  try {
    if (!job) return false;
    supervisor_.prepare(job->baseline_plan.problem);
    // A fault costs a new worker, and the search for multiples would cause several.
    if (may_be_out_of_bounds && tester_.is_out_of_bounds(job->baseline)) return false;
    if (!set_reference(*job) || supervisor_.check(job->baseline).status != Status::ok) return false;
  } catch (const InputError&) {
    return false;
  } catch (const NothingValidError&) {
    return false;
  }
  second_size_.reset();
  second_size_ = std::move(job);
  return true;
}

const SizedJob* OtherSizes::load_second_size() {
  if (sizes_.empty()) return nullptr;
  if (!multiples_) {
    multiples_ = make_unit_multiples(sizes_);
    if (load_if_valid(*multiples_, false)) return &*second_size_;
    multiples_ = find_required_multiples(sizes_, [&](const Sizes& multiples) {
      return multiples != *multiples_ && load_if_valid(multiples, true);
    });
  }
  return *multiples_ != sizes_ && load_if_valid(*multiples_, false) ? &*second_size_ : nullptr;
}

Scope OtherSizes::get_multiples() const {
  Scope multiples;
  if (!second_size_) return multiples;
  for (const auto& [name, value] : second_size_->instance->variables()) {
    if (value == instance_.variables().at(name)) continue;
    // A variable that is made from others follows them.
    multiples[name] = {multiples_->contains(name) ? multiples_->at(name) : 1};
  }
  return multiples;
}

std::optional<SizedJob> OtherSizes::load_scaled_size(double scale, double max_growth) {
  if (!second_size_) return std::nullopt;
  std::optional<SizedJob> job = plan_size(scale_sizes(sizes_, *multiples_, scale));
  if (!job || total_bytes(job->baseline_plan.problem) > max_growth * total_bytes_)
    return std::nullopt;
  try {
    supervisor_.prepare(job->baseline_plan.problem);
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const NothingValidError&) {
    return std::nullopt;
  }
  return job;
}

}  // namespace cutune::tuning
