#include "device/worker/supervisor.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "support/files.h"

namespace cutune {
namespace {

using Call = Request::Call;

// Maximum requests in flight. Their replies must fit in the socket's buffer.
constexpr std::size_t window = 32;
// A driver takes many seconds to start on a machine with several GPUs and no persistence mode.
constexpr os::Seconds start_timeout{120};
constexpr int loader_failed = 127;
constexpr const char* prepare_failed = "setting up the problem failed";

std::string worker_program() { return os::get_executable_directory() / "cutune-worker"; }

/// The worker enforces launch timeouts itself. This timeout covers a hang in the driver, so it
/// allows for every launch of `request` and for slow buffer transfers.
os::Seconds compute_reply_timeout(const Request& request, const std::optional<Problem>& problem) {
  if (request.call == Call::list || request.call == Call::open) return start_timeout;
  const std::optional<Problem>& data = request.problem ? request.problem : problem;
  const double bytes = data ? total_bytes(*data) : 0;
  if (request.call == Call::prepare) return start_timeout + os::Seconds(bytes / 1e6);
  if (request.equivalence) {
    const double launch_count = device::get_max_launch_count(*request.equivalence);
    return os::Seconds(5 + launch_count * (request.timeout + bytes / 1e9));
  }
  return os::Seconds(5 + 6 * request.timeout + bytes / 1e8);
}

std::string last_line(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  return text.substr(text.rfind('\n') + 1);
}

Reply await(os::Subprocess& worker, os::Seconds timeout) {
  const os::Channel::Received received = worker.channel().receive(timeout);
  if (received.failure == os::Channel::Failure::timed_out) {
    return {.status = Status::timeout,
            .reason = fmt::format("the GPU worker gave no answer in {:.0f} s", timeout.count())};
  }
  if (received.failure) {
    const os::ProcessResult process_result = worker.stop();
    if (process_result.exit_code == loader_failed) {
      const std::string cause = last_line(process_result.output);
      throw UnavailableError("{} ({})",
                             cause.find("libcuda.so") != cause.npos ? "no NVIDIA driver was found"
                                                                    : "the GPU worker cannot start",
                             cause);
    }
    const std::string how = process_result.exit_code > 128
                                ? strsignal(process_result.exit_code - 128)
                                : fmt::format("exit {}", process_result.exit_code);
    return {
        .status = Status::crashed,
        .reason = fmt::format("the GPU worker died ({}) {}", how, last_line(process_result.output)),
        .is_external_termination =
            process_result.exit_code == 128 + SIGKILL || process_result.exit_code == 128 + SIGTERM};
  }
  Reply reply = decode_reply(received.message);
  if (reply.error != ExitCode::success) throw Error(reply.error, reply.reason);
  return reply;
}

class WorkerKilled : public SystemError {
  using SystemError::SystemError;
};

Reply await_start(os::Subprocess& worker) {
  Reply reply = await(worker, start_timeout);
  if (reply.is_external_termination) throw WorkerKilled("{}", reply.reason);
  if (reply.status != Status::ok) throw UnavailableError("cannot open the GPU: {}", reply.reason);
  return reply;
}

/// Returns each symbol's length. Omits captured symbols, since a capture sets all of its kernel's.
std::map<std::string, std::int64_t> symbols_set_by(const Problem& problem) {
  std::map<std::string, std::int64_t> symbols;
  for (const Buffer& buffer : problem.buffers) {
    if (buffer.is_symbol && !buffer.is_captured()) symbols[buffer.name] = buffer.count;
  }
  return symbols;
}

void expect_success(const Reply& reply, const char* failure) {
  if (reply.is_external_termination) throw WorkerKilled("{}", reply.reason);
  if (reply.status != Status::ok) throw NothingValidError("{}: {}", failure, reply.reason);
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  os::Subprocess worker({worker_program()});
  worker.channel().send(encode(Request{.call = Call::list}));
  return await_start(worker).devices;
}

Supervisor::Supervisor(int device, std::vector<std::string> wrapper)
    : index_(device), command_(std::move(wrapper)) {
  command_.push_back(worker_program());
  start();
}

void Supervisor::start() {
  worker_.emplace(command_);
  listed_ = ready_ = false;
  loaded_.clear();
  sent_ = 0;
  send({{.call = Call::list}});
  send({{.call = Call::open, .device = index_}});
}

void Supervisor::retry_if_killed(void (Supervisor::*step)()) {
  try {
    (this->*step)();
  } catch (const WorkerKilled&) {
    start();
    (this->*step)();
  }
}

const DeviceInfo& Supervisor::device() {
  retry_if_killed(&Supervisor::await_list);
  return *device_;
}

void Supervisor::await_list() {
  if (listed_) return;
  const std::vector<DeviceInfo> gpus = await_start(*worker_).devices;
  if (index_ >= std::ssize(gpus)) {
    throw UnavailableError("there is no GPU {}: `cutune devices` lists the {} here", index_,
                           gpus.size());
  }
  if (!device_) device_ = gpus[index_];
  listed_ = true;
}

void Supervisor::make_ready() {
  if (!worker_) start();
  if (!ready_) retry_if_killed(&Supervisor::set_up);
}

void Supervisor::set_up() {
  await_list();
  await_start(*worker_);
  ready_ = true;
  if (problem_)
    expect_success(exchange({{.call = Call::prepare, .problem = problem_}}), prepare_failed);
  if (!reference_) return;
  for (const Request& step : reference_->steps)
    expect_success(exchange({step, &reference_->runnable}), "the reference failed when run again");
}

bool Supervisor::needs_kernel(const PendingRequest& order) const {
  return order.runnable && order.runnable->kernel &&
         !loaded_.contains(order.runnable->launch.code_hash);
}

void Supervisor::send(PendingRequest order) {
  if (order.runnable) order.request.launch = order.runnable->launch;
  if (needs_kernel(order)) {
    order.request.kernel = *order.runnable->kernel;
    loaded_.insert(order.runnable->launch.code_hash);
  }
  worker_->channel().send(encode(order.request));
}

Reply Supervisor::receive(const Request& request) {
  Reply reply = await(*worker_, compute_reply_timeout(request, problem_));
  if (requires_worker_restart(reply.status)) {
    // Let the wrapper report the crash.
    if (command_.size() > 1 && reply.status == Status::crashed) finish();
    worker_.reset();
  }
  return reply;
}

Reply Supervisor::exchange(const PendingRequest& order) {
  send(order);
  return receive(order.request);
}

Reply Supervisor::call(PendingRequest order) {
  post(std::move(order));
  return receive_reply();
}

void Supervisor::post(PendingRequest order) {
  posted_.push_back(std::move(order));
  send_posted();
}

void Supervisor::send_posted() {
  make_ready();
  while (sent_ < std::min(posted_.size(), window)) {
    // A cubin may not fit in the socket buffer, and sending it to a hung worker would block
    // forever.
    if (sent_ > 0 && needs_kernel(posted_[sent_])) return;
    send(posted_[sent_++]);
  }
}

Reply Supervisor::receive_reply() {
  send_posted();
  PendingRequest order = std::move(posted_.front());
  posted_.pop_front();
  --sent_;
  Reply reply = receive(order.request);
  if (!reply.is_external_termination || std::exchange(order.is_repeat, true)) return reply;
  posted_.push_front(std::move(order));
  return receive_reply();
}

void Supervisor::prepare(const Problem& problem) {
  // An error that ended the last run may have left requests pending in the worker.
  if (!posted_.empty()) worker_.reset();
  posted_.clear();
  problem_.reset();
  reference_.reset();
  // A loaded kernel knows only the variables that its job set, and keeps their values.
  if (const auto symbols = symbols_set_by(problem); std::exchange(symbols_, symbols) != symbols)
    unload_kernels_except({});
  expect_success(call({{.call = Call::prepare, .problem = problem}}), prepare_failed);
  problem_ = problem;
}

Reply Supervisor::add_to_reference(Request step) {
  Reply reply = call({step, &reference_->runnable});
  if (reply.status == Status::ok) reference_->steps.push_back(std::move(step));
  return reply;
}

Reply Supervisor::set_reference(const Runnable& reference) {
  reference_ = Reference{reference};
  Reply reply = add_to_reference({.call = Call::set_reference, .timeout = timeout_});
  if (reply.status != Status::ok) {
    reference_.reset();
    return reply;
  }
  // These steps use synthetic inputs, which the kernel may not accept; they are then skipped. A
  // fault in a cluster launch can disable the GPU, so that is not risked on a program's own data.
  const bool is_cluster_launch =
      volume(reference.launch.shape.cluster) > 1 ||
      (reference.kernel && reference.kernel->resources.required_cluster[0] > 0);
  if (is_cluster_launch && std::ranges::any_of(problem_->buffers, &Buffer::is_captured))
    return reply;
  if (std::ranges::any_of(problem_->buffers, &Buffer::is_captured)) {
    const double timeout = std::min(timeout_, compute_timeout(reply.reference->microseconds));
    const Reply exposed = add_to_reference({.call = Call::probe_capture, .timeout = timeout});
    if (exposed.status == Status::ok) {
      reply = exposed;
    } else {
      worker_.reset();
    }
  }
  if (reply.reference->has_long_sum)
    add_to_reference({.call = Call::add_integer_input_reference, .timeout = timeout_});
  return reply;
}

void Supervisor::post_check(const Runnable& runnable) {
  post({{.call = Call::check, .timeout = timeout_}, &runnable});
}

void Supervisor::post_sample(const SampleRequest& order) {
  post({{.call = Call::sample, .size = order.size, .timeout = timeout_}, order.runnable});
}

Reply Supervisor::check(const Runnable& runnable) {
  post_check(runnable);
  return receive_reply();
}

Reply Supervisor::sample(const SampleRequest& order) {
  post_sample(order);
  return receive_reply();
}

Reply Supervisor::run_once(const Runnable& runnable) {
  return call({{.call = Call::run_once, .timeout = timeout_}, &runnable});
}

Reply Supervisor::test_equivalence(
    const device::EquivalenceRequest& request,
    const std::vector<std::shared_ptr<const CompiledKernel>>& kernels) {
  for (bool is_repeat = false;; is_repeat = true) {
    make_ready();
    Reply reply;
    for (const auto& kernel : kernels) {
      const Runnable runnable{{.code_hash = kernel->code_hash}, kernel};
      const PendingRequest load{{.call = Call::load}, &runnable};
      if (reply.status == Status::ok && needs_kernel(load)) reply = exchange(load);
    }
    if (reply.status == Status::ok) {
      reply =
          exchange({{.call = Call::test_equivalence, .timeout = timeout_, .equivalence = request}});
    }
    if (is_repeat || !reply.is_external_termination) return reply;
  }
}

void Supervisor::finish() {
  if (worker_) worker_->finish(start_timeout);
  worker_.reset();
}

ClockReading Supervisor::read_clock(double microseconds) {
  const Reply reply = call({{.call = Call::read_clock, .microseconds = microseconds}});
  if (!reply.clock) throw SystemError("the GPU failed: {}", reply.reason);
  return *reply.clock;
}

void Supervisor::unload_kernels_except(const std::set<std::string>& code_hashes) {
  for (const std::string& hash : std::set(loaded_)) {
    // A new worker starts with no kernels loaded.
    if (!worker_) return;
    if (code_hashes.contains(hash)) continue;
    if (reference_ && reference_->runnable.launch.code_hash == hash) continue;
    exchange({{.call = Call::unload, .code_hash = hash}});
    loaded_.erase(hash);
  }
}

}  // namespace cutune
