#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "support/channel.h"

namespace cutune::os {

struct ProcessResult {
  int exit_code = 0;  ///< 128 plus the signal's number if a signal ended the process.
  std::string output;
};

/// A child process, with a channel to the parent as its descriptor 3. It has its own process group,
/// so Ctrl-C reaches only the parent. Its stdout is discarded, since a kernel may call printf.
class Subprocess {
 public:
  explicit Subprocess(const std::vector<std::string>& command);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  Channel& channel() { return *channel_; }

  bool has_ended() const;

  /// Closes the channel and waits up to `timeout` for the child to exit.
  void finish(Seconds timeout);

  /// Kills the child and its descendants, without waiting. Another thread may be receiving.
  void kill() const;

  /// Kills the child and its descendants, unless it has exited. Returns the tail of its stderr.
  ProcessResult stop();

 private:
  pid_t pid_ = 0;
  Descriptor errors_;
  std::optional<Channel> channel_;
};

/// For the `main` of a Subprocess. The child is killed when the thread that spawned it exits.
Channel connect_to_parent();

/// Runs `command` to completion, with PATH lookup and no shell. Returns its stdout and stderr.
ProcessResult run(const std::vector<std::string>& command);

/// How many cores this process may run on.
int get_available_cpu_count();

}  // namespace cutune::os
