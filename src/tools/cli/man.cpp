#include "tools/cli/manual/man_page.h"
#include "tools/cli/output.h"
#include "tools/cli/synopsis.h"

namespace cutune::cli {

ExitCode run_man(const Options& /*options*/) {
  print(manual::man_page(synopsis_of_program()));
  return ExitCode::success;
}

}  // namespace cutune::cli
