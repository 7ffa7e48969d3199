#include "api/capture_program.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "support/error.h"
#include "support/files.h"

namespace cutune::capture {
namespace {

/// Forwards signals sent only to this process. The terminal signals both processes itself.
int wait_for(pid_t program, const sigset_t& watched) {
  for (int status = 0;;) {
    if (waitpid(program, &status, WNOHANG) != 0) return status;
    siginfo_t signal{};
    if (sigwaitinfo(&watched, &signal) > 0 && signal.si_signo != SIGCHLD &&
        signal.si_code != SI_KERNEL)
      kill(program, signal.si_signo);
  }
}

}  // namespace

int run_program(const std::vector<std::string>& command, const Settings& settings,
                const std::filesystem::path& cupti, bool stdout_to_stderr) {
  const std::filesystem::path library = os::get_executable_directory() / library_name;
  if (!exists(library)) throw SystemError("{} is missing", library.string());
  // The library finds CUPTI in its own directory. $LD_LIBRARY_PATH would change what the program
  // loads.
  const os::TemporaryDirectory links;
  for (const std::filesystem::path& file : {library, cupti})
    create_symlink(file, links.path() / file.filename());
  setenv("CUDA_INJECTION64_PATH", (links.path() / library.filename()).c_str(), 1);
  setenv(Settings::variable, settings.encode().c_str(), 1);

  sigset_t watched;
  sigset_t usual;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
    sigaddset(&watched, signal);
  std::signal(SIGCHLD, SIG_DFL);  // If SIGCHLD were ignored, the program's status would be lost.
  sigprocmask(SIG_BLOCK, &watched, &usual);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &usual);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (stdout_to_stderr) posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);

  std::vector<char*> words(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) words[i] = const_cast<char*>(command[i].c_str());
  pid_t program = 0;
  const int error = posix_spawnp(&program, words[0], &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw InputError("cannot run {}: {}", command[0], std::strerror(error));
  return wait_for(program, watched);
}

void exit_with_child_status(int status) {
  if (WIFEXITED(status)) std::exit(WEXITSTATUS(status));
  const rlimit no_core{};  // Our core dump would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, WTERMSIG(status));
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  std::raise(WTERMSIG(status));
  std::exit(128 + WTERMSIG(status));
}

}  // namespace cutune::capture
