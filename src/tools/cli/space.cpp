#include "report/listings.h"
#include "tools/cli/output.h"

namespace cutune::cli {

ExitCode run_space(const Options& options) {
  std::vector<Job> jobs = load_jobs(options.job);
  if (jobs.size() > 1)
    throw InputError("`space` counts one job: give --set one value each, and a capture --entry");
  // A bare .cu file's space is derived from its kernel's declaration.
  if (jobs.front().is_bare_source()) open_source(jobs);
  const Instance instance(jobs.front(), options.target_limits());
  const double cartesian = instance.space().cartesian();
  const std::optional<std::uint64_t> valid = instance.space().count();
  if (options.json) {
    print(space_json(cartesian, valid));
  } else if (valid) {
    print(fmt::format("{} valid configurations of {:.0f}\n", *valid, cartesian));
  } else {
    print(fmt::format("{:.0f} combinations, too many to count the valid ones\n", cartesian));
  }
  return ExitCode::success;
}

}  // namespace cutune::cli
