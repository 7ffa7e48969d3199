#include "tools/cli/manual/completions.h"

#include "tools/cli/output.h"
#include "tools/cli/synopsis.h"

namespace cutune::cli {

ExitCode run_completions(const Options& options) {
  print(manual::completion_script(options.shell, synopsis_of_program()));
  return ExitCode::success;
}

}  // namespace cutune::cli
