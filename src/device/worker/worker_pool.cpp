#include "device/worker/worker_pool.h"

#include <algorithm>

namespace cutune {

void WorkerPool::prepare(const Problem& problem) {
  sharing_ = true;
  for (const auto& member : members_) member->prepare(problem);
}

void WorkerPool::set_timeout(double seconds) {
  for (const auto& member : members_) member->set_timeout(seconds);
}

Reply WorkerPool::set_reference(const Runnable& reference) {
  Reply reply;
  for (const auto& member : members_) {
    if (reply.status == Status::ok) reply = member->set_reference(reference);
  }
  return reply;
}

std::vector<Reply> WorkerPool::check(const std::vector<const Runnable*>& runnables) {
  for (const Runnable* runnable : runnables) get_worker(*runnable).post_check(*runnable);
  std::vector<Reply> replies;
  replies.reserve(runnables.size());
  for (const Runnable* runnable : runnables)
    replies.push_back(get_worker(*runnable).receive_reply());
  return replies;
}

std::vector<Reply> WorkerPool::sample(const std::vector<SampleRequest>& orders) {
  for (const SampleRequest& order : orders) get_worker(*order.runnable).post_sample(order);
  std::vector<Reply> replies;
  replies.reserve(orders.size());
  for (const SampleRequest& order : orders)
    replies.push_back(get_worker(*order.runnable).receive_reply());
  return replies;
}

void WorkerPool::unload_kernels_except(const std::set<std::string>& code_hashes) {
  for (const auto& member : members_) member->unload_kernels_except(code_hashes);
}

std::vector<std::unique_ptr<Supervisor>> start_workers(std::vector<int> devices) {
  if (devices.empty()) {
    for (const DeviceInfo& gpu : list_devices()) devices.push_back(gpu.index);
  }
  std::vector<std::unique_ptr<Supervisor>> workers;
  workers.reserve(devices.size());
  for (const int device : devices) workers.push_back(std::make_unique<Supervisor>(device));
  return workers;
}

std::vector<WorkerPool> group_workers_by_device_model(
    std::vector<std::unique_ptr<Supervisor>> workers) {
  std::vector<WorkerPool> worker_pools;
  for (std::unique_ptr<Supervisor>& worker : workers) {
    const DeviceInfo& gpu = worker->device();
    const auto alike = std::ranges::find_if(worker_pools, [&](WorkerPool& worker_pool) {
      const DeviceInfo& theirs = worker_pool.get_primary_worker().device();
      return theirs.name == gpu.name && theirs.limits.sm_count == gpu.limits.sm_count &&
             theirs.clock_mhz == gpu.clock_mhz;
    });
    (alike != worker_pools.end() ? *alike : worker_pools.emplace_back()).add(std::move(worker));
  }
  return worker_pools;
}

}  // namespace cutune
