#include "tuning/backends/planner.h"

#include "support/error.h"

namespace cutune {

bool Candidate::is_ready() const {
  return !compilation.valid() ||
         compilation.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Candidate make_candidate(const Job& job, Configuration configuration) {
  Trial trial{.parameters = configuration.parameters, .shape = configuration.shape};
  if (job.bytes) trial.bytes = job.bytes->number(configuration.scope);
  if (job.flops) trial.flops = job.flops->number(configuration.scope);
  return {std::move(trial), std::move(configuration)};
}

Candidate Planner::start(const Scope& parameters) const {
  try {
    return start_configuration(instance_.configure(parameters));
  } catch (const InputError& error) {
    return {.trial = {.parameters = parameters, .status = Status::illegal, .reason = error.what()}};
  }
}

}  // namespace cutune
