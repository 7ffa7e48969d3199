// Runs launches in a worker process, and starts another when one dies, so that a trap, an illegal
// access or an overrun fails only one trial.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/worker/protocol.h"
#include "support/process.h"

namespace cutune {

/// A launch and the code that it runs.
struct Runnable {
  Launch launch;
  std::shared_ptr<const CompiledKernel> kernel;  ///< Null for a native plugin.
  std::size_t worker_index = 0;                  ///< Index of its worker in the WorkerPool.
};

struct SampleRequest {
  const Runnable* runnable;
  SampleSize size;
};

/// Lists all GPUs. Throws UnavailableError if there is none.
std::vector<DeviceInfo> list_devices();

/// A Reply holds the status of its launch. Errors not caused by a launch are thrown.
class Supervisor {
 public:
  /// Returns immediately, while the worker opens the GPU. `wrapper` is a command prefix.
  explicit Supervisor(int device, std::vector<std::string> wrapper = {});

  /// Waits only for the GPU's description. Throws UnavailableError.
  const DeviceInfo& device();

  /// Sets the timeout for one launch.
  void set_timeout(double seconds) { timeout_ = seconds; }
  double timeout() const { return timeout_; }

  void prepare(const Problem& problem);
  Reply set_reference(const Runnable& reference);
  Reply check(const Runnable& runnable);
  Reply run_once(const Runnable& runnable);
  /// `kernels` holds every kernel that `request` names, including the instrumented ones.
  Reply test_equivalence(const device::EquivalenceRequest& request,
                         const std::vector<std::shared_ptr<const CompiledKernel>>& kernels);
  Reply sample(const SampleRequest& order);
  /// Non-blocking. `receive_reply` returns the replies in order, and all must be received before
  /// any other call.
  void post_check(const Runnable& runnable);
  void post_sample(const SampleRequest& order);
  Reply receive_reply();
  ClockReading read_clock(double microseconds);

  /// Unloads every kernel except `code_hashes` and the reference's.
  void unload_kernels_except(const std::set<std::string>& code_hashes);

  /// Closes the channel and waits for the worker to exit, so that its wrapper can write its
  /// summary.
  void finish();

 private:
  struct PendingRequest {
    Request request;
    const Runnable* runnable = nullptr;
    bool is_repeat = false;
  };
  struct Reference {
    Runnable runnable;
    std::vector<Request> steps;  ///< The requests that created the reference.
  };

  void start();
  void retry_if_killed(void (Supervisor::*step)());
  void await_list();
  void make_ready();
  void set_up();
  bool needs_kernel(const PendingRequest& order) const;
  void send(PendingRequest order);
  Reply receive(const Request& request);
  Reply exchange(const PendingRequest& order);
  Reply call(PendingRequest order);
  Reply add_to_reference(Request step);
  void post(PendingRequest order);
  void send_posted();

  int index_;
  std::vector<std::string> command_;
  double timeout_ = 60;
  std::optional<DeviceInfo> device_;
  // The state that is replayed to a restarted worker.
  std::optional<Problem> problem_;
  std::optional<Reference> reference_;

  std::optional<os::Subprocess> worker_;
  bool listed_ = false;
  bool ready_ = false;
  std::set<std::string> loaded_;
  std::map<std::string, std::int64_t> symbols_;  ///< Symbols of the problem at load time.
  std::deque<PendingRequest> posted_;
  std::size_t sent_ = 0;  ///< Number of `posted_` requests sent to the current worker.
};

}  // namespace cutune
