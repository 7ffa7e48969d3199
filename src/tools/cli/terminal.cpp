#include "tools/cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "compiler/driver/toolkit.h"
#include "support/strings.h"
#include "support/text_wrapping.h"

namespace cutune::cli {

std::size_t terminal_width() {
  winsize terminal{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0) return any_width;
  const long long asked = compile::leading_number(compile::environment("COLUMNS"));
  if (asked > 0) return asked;
  return terminal.ws_col > 0 ? terminal.ws_col : any_width;
}

}  // namespace cutune::cli
