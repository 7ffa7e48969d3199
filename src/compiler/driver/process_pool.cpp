#include "compiler/driver/process_pool.h"

#include <sys/personality.h>

#include "support/error.h"
#include "support/interrupt.h"

namespace cutune::compile {

std::filesystem::path compiler_program() {
  return os::get_executable_directory() / "cutune-compiler";
}

CompilerProcess::Reply CompilerProcess::compile(const Request& request, os::Seconds timeout) {
  Reply reply = attempt(request, timeout);
  // The code may be valid: with every core compiling, the system may run out of memory and kill it.
  const Result& result = reply.result;
  const bool is_accident = !result.error.empty() && !result.is_repeatable && !reply.timed_out;
  if (is_accident) reply = attempt(request, timeout);
  return reply;
}

CompilerProcess::Reply CompilerProcess::attempt(const Request& request, os::Seconds timeout) {
  os::throw_if_interrupted();
  if (child_ && child_->has_ended()) stop();
  os::Channel& channel = (child_ ? *child_ : start(false)).channel();
  channel.send(encode(request));
  os::Channel::Received received;
  try {
    received = channel.receive(timeout);
  } catch (const Interrupted&) {
    stop();
    throw;
  }
  if (!received.failure) return {decode<Result>(received.message)};

  const os::ProcessResult process_result = stop();
  Reply reply{.result = {.is_repeatable = false},
              .timed_out = received.failure == os::Channel::Failure::timed_out};
  reply.result.error = reply.timed_out
                           ? fmt::format("the compiler was stopped after {:g} s", timeout.count())
                           : fmt::format("the compiler crashed (exit code {})\n{}",
                                         process_result.exit_code, process_result.output);
  return reply;
}

void CompilerProcess::warm_up() {
  try {
    start(true);
  } catch (const std::exception&) {
    stop();  // The first compile hits the same error and reports it.
  }
}

void CompilerProcess::cancel() {
  const std::lock_guard lock(mutex_);
  is_abandoned_ = true;
  if (child_) child_->kill();
}

os::ProcessResult CompilerProcess::stop() {
  const std::lock_guard lock(mutex_);
  os::ProcessResult process_result = child_ ? child_->stop() : os::ProcessResult();
  child_.reset();
  scratch_.reset();
  return process_result;
}

os::Subprocess& CompilerProcess::start(bool warm) {
  const std::lock_guard lock(mutex_);
  if (is_abandoned_) throw Interrupted("the compilers were shut down");
  std::vector<std::string> command{compiler_program(), scratch_.emplace().path()};
  if (warm) command.emplace_back("--warm-up");
  return child_.emplace(command);
}

ProcessPool::ProcessPool(int size) : size_(size) {
  const std::lock_guard lock(mutex_);
  add_slot(true);
}

void ProcessPool::start_all() {
  const std::lock_guard lock(mutex_);
  while (std::ssize(slots_) < size_) add_slot(true);
}

ProcessPool::~ProcessPool() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  for (Slot& slot : slots_) slot.process.cancel();
  for (Slot& slot : slots_) slot.thread.join();
}

void ProcessPool::post(Task task, bool is_urgent) {
  const std::lock_guard lock(mutex_);
  queue_.insert(is_urgent ? queue_.begin() : queue_.end(), std::move(task));
  if (busy_ + queue_.size() > slots_.size() && std::ssize(slots_) < size_) add_slot(false);
  changed_.notify_one();
}

void ProcessPool::add_slot(bool warm) {
  Slot& slot = slots_.emplace_back();
  slot.thread = std::thread([this, &slot, warm] { serve(slot.process, warm); });
}

void ProcessPool::serve(CompilerProcess& process, bool warm) {
  // Children that load NVRTC at one address can share a precompiled header. This applies only to
  // this thread's children; if the call is denied, each child builds its own.
  personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  if (warm) process.warm_up();
  while (Task task = next_task()) {
    task(process);
    const std::lock_guard lock(mutex_);
    --busy_;
  }
  process.stop();
}

ProcessPool::Task ProcessPool::next_task() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_closing_ || !queue_.empty(); });
  if (is_closing_) return {};
  Task task = std::move(queue_.front());
  queue_.pop_front();
  ++busy_;
  return task;
}

}  // namespace cutune::compile
