// Workers on identical GPUs that share one search.
#pragma once

#include <memory>
#include <vector>

#include "device/worker/supervisor.h"

namespace cutune {

/// The methods mirror Supervisor's. A launch always goes to the worker at its `worker_index`.
class WorkerPool {
 public:
  void add(std::unique_ptr<Supervisor> member) { members_.push_back(std::move(member)); }

  /// The worker whose GPU the report names, and which runs everything after the search.
  Supervisor& get_primary_worker() { return *members_.front(); }
  std::size_t size() const { return sharing_ ? members_.size() : 1; }

  /// Starts a search on all workers.
  void prepare(const Problem& problem);
  /// Ends the shared search. Two GPUs of one model differ by more than the top candidates do, so
  /// one GPU confirms them.
  void restrict_to_primary_worker() { sharing_ = false; }

  void set_timeout(double seconds);
  Reply set_reference(const Runnable& reference);
  std::vector<Reply> check(const std::vector<const Runnable*>& runnables);
  std::vector<Reply> sample(const std::vector<SampleRequest>& orders);
  void unload_kernels_except(const std::set<std::string>& code_hashes);

 private:
  Supervisor& get_worker(const Runnable& runnable) {
    return *members_[runnable.worker_index % size()];
  }

  std::vector<std::unique_ptr<Supervisor>> members_;
  bool sharing_ = true;
};

/// Starts a worker on each of `devices`, or on all GPUs if `devices` is empty.
std::vector<std::unique_ptr<Supervisor>> start_workers(std::vector<int> devices);

/// Returns one pool per GPU model. Waits for the device descriptions.
std::vector<WorkerPool> group_workers_by_device_model(
    std::vector<std::unique_ptr<Supervisor>> workers);

}  // namespace cutune
