// The job at other problem sizes. A launch can be right only because it divides the job's own.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tuning/backends/planner.h"
#include "tuning/verification/equivalence_tester.h"
#include "tuning/verification/size_selection.h"

namespace cutune::tuning {

struct SizedJob {
  Scope changed_variables;
  std::unique_ptr<Instance> instance;
  std::unique_ptr<Planner> planner;
  BaselinePlan baseline_plan;
  Runnable baseline;  ///< The job's reference, if the baseline failed at the job's own size.
};

/// Its methods leave the worker with another problem.
class OtherSizes {
 public:
  /// `reach` is what the reference did at the job's own size. `result` has its baseline.
  OtherSizes(const Instance& instance, const PlannerFactory& make_planner,
             const BaselinePlan& baseline_plan, std::vector<double> reach, Supervisor& supervisor,
             EquivalenceTester& tester, const Result& result);

  bool has_size_variables() const { return !sizes_.empty(); }
  /// The size that is tried first, at which nothing divides a variable.
  Scope get_prime_size() const;

  /// Gives the worker the size with the fewest factors at which the baseline is right, and its
  /// reference. Null if there is none.
  const SizedJob* load_second_size();
  /// For each variable that the second size changes.
  Scope get_multiples() const;
  const Scope& get_second_size_variables() const { return second_size_->instance->variables(); }

  /// Gives the worker `scale` times the job's size, with no reference. Nothing if the baseline
  /// cannot be launched there, or the buffers would be more than `max_growth` times as large.
  std::optional<SizedJob> load_scaled_size(double scale, double max_growth);

 private:
  std::optional<SizedJob> plan_size(const Scope& changed_variables) const;
  bool set_reference(SizedJob& job);
  bool load_if_valid(const Sizes& multiples, bool may_be_out_of_bounds);

  const Instance& instance_;
  const PlannerFactory& make_planner_;
  Supervisor& supervisor_;
  EquivalenceTester& tester_;
  const Result& result_;
  std::vector<double> reach_;
  double total_bytes_;
  Sizes sizes_;
  std::optional<Sizes> multiples_;  ///< Set by the first search, whether or not it found a size.
  std::optional<SizedJob> second_size_;
};

}  // namespace cutune::tuning
