#include "job/input/plugin_declaration.h"

#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"

namespace cutune {

std::string read_declaration(const std::filesystem::path& library) {
  constexpr os::Seconds timeout{60};
  os::Subprocess inspector({os::get_executable_directory() / "cutune-inspect", library});
  const os::Channel::Received received = inspector.channel().receive(timeout);
  if (!received.failure) return received.message;
  const os::ProcessResult process_result = inspector.stop();
  if (received.failure == os::Channel::Failure::timed_out) {
    throw InputError("{} did not finish loading in {} s", library.string(), timeout.count());
  }
  if (process_result.exit_code > 128) {
    throw InputError("{} crashed as it was loaded ({})", library.string(),
                     strsignal(process_result.exit_code - 128));
  }
  throw InputError("{}", process_result.output);
}

}  // namespace cutune
