// The compiler processes, each managed by its own thread.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "compiler/driver/protocol.h"
#include "support/files.h"
#include "support/process.h"

namespace cutune::compile {

std::filesystem::path compiler_program();

/// One child process at a time, started on demand and restarted after it exits.
class CompilerProcess {
 public:
  struct Reply {
    Result result;
    bool timed_out = false;
  };

  /// A timeout, or a second crash, returns a Result with an error.
  Reply compile(const Request& request, os::Seconds timeout);

  /// Starts a child that compiles a trivial kernel while it is idle.
  void warm_up();
  /// Callable from any thread: kills the child and prevents restarts.
  void cancel();
  /// Terminates the child and removes its files.
  os::ProcessResult stop();

 private:
  Reply attempt(const Request& request, os::Seconds timeout);
  os::Subprocess& start(bool warm);

  std::mutex mutex_;  ///< Serializes starting and stopping the child with `cancel`.
  bool is_abandoned_ = false;
  std::optional<os::TemporaryDirectory> scratch_;
  std::optional<os::Subprocess> child_;
};

class ProcessPool {
 public:
  /// Must not throw.
  using Task = std::function<void(CompilerProcess&)>;

  explicit ProcessPool(int size);
  /// Discards queued tasks and kills running ones.
  ~ProcessPool();

  void post(Task task, bool is_urgent);
  void start_all();
  int size() const { return size_; }

 private:
  struct Slot {
    CompilerProcess process;
    std::thread thread;
  };

  void add_slot(bool warm);
  void serve(CompilerProcess& process, bool warm);
  /// Returns an empty Task once the pool is shutting down.
  Task next_task();

  const int size_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> queue_;
  std::list<Slot> slots_;
  std::size_t busy_ = 0;
  bool is_closing_ = false;
};

}  // namespace cutune::compile
