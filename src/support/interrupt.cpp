#include "support/interrupt.h"

#include <atomic>
#include <csignal>

#include "support/error.h"

namespace cutune::os {
namespace {

std::atomic<bool> stop_asked = false;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_asked = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

void throw_if_interrupted() {
  if (stop_asked) throw Interrupted("interrupted");
}

}  // namespace cutune::os
