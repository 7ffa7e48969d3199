#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/interrupt.h"
#include "tools/cli/output.h"
#include "tools/cli/reporter.h"
#include "tuning/backends/planners.h"
#include "tuning/static_analysis.h"

namespace cutune::cli {

ExitCode run_analyze(const Options& options) {
  os::catch_interrupts();
  Compiler compiler(options.compiler);
  const std::vector<std::string> known = compiler.architectures();
  // sm_90a is sm_90 with the features that only that chip has.
  const std::string plain =
      options.architecture.substr(0, options.architecture.find_last_not_of("af") + 1);
  if (std::ranges::count(known, plain) == 0) {
    throw InputError("--arch {}: CUDA {} compiles for {}", options.architecture,
                     compiler.toolkit_version(), fmt::join(known, ", "));
  }
  const DeviceLimits limits = options.target_limits();
  std::vector<Job> jobs = load_jobs(options.job);
  check_output_file(options, jobs.front());
  const std::optional<Source> source = open_source(jobs);
  Reporter reporter(options);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const auto make_result = [&] {
      return analyze(
          Instance(jobs[i], limits),
          make_planner_factories(jobs[i], source, compiler, options.architecture).front(),
          options.architecture, options.tuning.search);
    };
    if (!reporter.add(i, make_result)) break;
  }
  return reporter.finish();
}

}  // namespace cutune::cli
