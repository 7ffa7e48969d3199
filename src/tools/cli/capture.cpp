#include <spdlog/spdlog.h>

#include <algorithm>

#include "api/capture_program.h"
#include "compiler/driver/toolkit.h"
#include "job/input/capture_file.h"
#include "report/capture_summary.h"
#include "report/json.h"
#include "tools/cli/capture_directory.h"
#include "tools/cli/output.h"

namespace cutune::cli {
namespace {

/// The table goes to stderr, since stdout is the program's.
void keep_and_list(CaptureDirectory& directory, const Options& options) {
  const bool was_loaded = !is_empty(directory.data());
  const capture::Capture capture = directory.merge_process_indexes();
  if (capture.kernels.empty()) {
    throw SystemError("nothing was captured: {} {}", options.program.front(),
                      was_loaded ? "launched no kernel"
                                 : "did not start CUDA, or CUPTI cannot run in it, as under a "
                                   "profiler. `cutune doctor` checks the driver");
  }
  const std::vector<CapturedKernelStats> kernels = list_kernel_stats(capture);
  const auto recorded = std::ranges::count(kernels, "", &CapturedKernelStats::reason);
  // A run that recorded nothing must not replace a capture that did.
  if (recorded > 0) directory.keep(capture);
  if (options.json) return print(kernels_json(kernels));
  const std::string next =
      recorded > 0 ? "To tune them: cutune --kernel " + quote_shell_argument(options.output)
                   : "Nothing was written.";
  fmt::print(stderr, "\n{}\n{} of {} kernels captured. {}\n", kernels_table(kernels), recorded,
             kernels.size(), next);
}

int capture_program(const Options& options) {
  if (options.program.empty())
    throw InputError("which program? Give it last: cutune capture -o DIR -- PROGRAM ARGS...");
  CaptureDirectory directory(options.output);
  capture::Settings settings = options.capture;
  settings.directory = directory.data();
  const int status =
      capture::run_program(options.program, settings, compile::Toolkit().cupti(), options.json);
  try {
    keep_and_list(directory, options);
  } catch (const std::exception& error) {
    // The exit status stays the program's.
    spdlog::error("{}", error.what());
    if (options.json) print(error_json(error.what()));
  }
  return status;
}

}  // namespace

ExitCode run_capture(const Options& options) {
  capture::exit_with_child_status(capture_program(options));
}

}  // namespace cutune::cli
