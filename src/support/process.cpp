#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "support/error.h"
#include "support/interrupt.h"

namespace cutune::os {
namespace {

constexpr int channel_fd = 3;
constexpr off_t max_output_bytes = 1 << 20;

struct Redirect {
  int from;
  int to;
};

/// Streams that are not in `redirects` are redirected to /dev/null.
pid_t spawn(const std::vector<std::string>& command, const std::vector<Redirect>& redirects,
            short flags) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  for (const auto [from, to] : redirects) posix_spawn_file_actions_adddup2(&actions, from, to);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, flags);

  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0], &actions, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error) throw SystemError("cannot start {}: {}", command[0], std::strerror(error));
  return pid;
}

// Unlike a pipe, an in-memory file never blocks the writer when there is no reader.
Descriptor output_file() { return Descriptor(memfd_create("output", MFD_CLOEXEC)); }

ProcessResult wait_for(pid_t pid, const Descriptor& output) {
  int status = 0;
  waitpid(pid, &status, 0);
  ProcessResult process_result{.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status)
                                                                : WEXITSTATUS(status)};
  const off_t size = std::max<off_t>(lseek(output.get(), 0, SEEK_END), 0);
  const off_t kept = std::min(size, max_output_bytes);
  process_result.output.resize(kept);
  const ssize_t got = pread(output.get(), process_result.output.data(), kept, size - kept);
  process_result.output.resize(std::max<ssize_t>(got, 0));
  return process_result;
}

}  // namespace

Subprocess::Subprocess(const std::vector<std::string>& command) : errors_(output_file()) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw SystemError("cannot start {}: {}", command[0], std::strerror(errno));
  }
  channel_.emplace(Descriptor(ends[0]));
  const Descriptor their_end(ends[1]);
  pid_ = spawn(command, {{errors_.get(), STDERR_FILENO}, {their_end.get(), channel_fd}},
               POSIX_SPAWN_SETPGROUP);
}

Subprocess::~Subprocess() { stop(); }

bool Subprocess::has_ended() const {
  siginfo_t ended{};
  return waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

void Subprocess::finish(Seconds timeout) {
  channel_.reset();
  if (pid_ == 0) return;
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!has_ended() && std::chrono::steady_clock::now() < deadline) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Subprocess::kill() const {
  if (pid_ != 0) ::kill(-pid_, SIGKILL);
}

ProcessResult Subprocess::stop() {
  if (pid_ == 0) return {};
  kill();
  return wait_for(std::exchange(pid_, 0), errors_);
}

Channel connect_to_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A parent that exited before the `prctl` call may have left a long task in the channel.
  pollfd parent{.fd = channel_fd};
  if (poll(&parent, 1, 0) > 0 && (parent.revents & POLLHUP) != 0) _exit(EXIT_FAILURE);
  fcntl(channel_fd, F_SETFD, FD_CLOEXEC);
  return Channel(Descriptor(channel_fd));
}

ProcessResult run(const std::vector<std::string>& command) {
  const Descriptor output = output_file();
  return wait_for(spawn(command, {{output.get(), STDOUT_FILENO}, {output.get(), STDERR_FILENO}}, 0),
                  output);
}

int get_available_cpu_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace cutune::os
