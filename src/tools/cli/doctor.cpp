#include "api/doctor.h"
#include "support/interrupt.h"
#include "tools/cli/doctor_output.h"
#include "tools/cli/output.h"
#include "tools/cli/terminal.h"

namespace cutune::cli {

ExitCode run_doctor(const Options& options) {
  os::catch_interrupts();
  const std::vector<doctor::Check> checks = doctor::check_machine();
  print(options.json ? doctor::checks_json(checks)
                     : doctor::checks_table(checks, terminal_width()));
  const doctor::Check* failed = doctor::first_failure(checks);
  return failed ? failed->failure : ExitCode::success;
}

}  // namespace cutune::cli
