#include "device/cuda/sampler.h"

#include <algorithm>

namespace cutune::cuda {
namespace {

// The alignment of cudaMalloc.
constexpr std::int64_t copy_alignment = 512;
// More than one round ever needs, and few enough to use little memory.
constexpr std::size_t max_graphs = 256;

}  // namespace

std::int64_t Sampler::set_bytes() const {
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < workspace_.size(); ++i) {
    bytes += compute_bytes(workspace_.problem().buffers[i], workspace_.count(i));
  }
  return bytes;
}

/// Textures, `__device__` variables and the targets of stored pointers have one copy, so a second
/// launch would find them in L2.
bool Sampler::can_rotate(const LoadedKernel& kernel) const {
  return !kernel.has_globals() &&
         std::ranges::none_of(workspace_.problem().buffers, [](const Buffer& buffer) {
           return buffer.texture || buffer.holds_pointers;
         });
}

void Sampler::allocate_rotation() {
  const std::vector<Buffer>& buffers = workspace_.problem().buffers;
  const auto bytes = [&](std::size_t i) { return compute_bytes(buffers[i], workspace_.count(i)); };
  if (copies_ == 0) {
    copies_ = rotation_copies(set_bytes(), gpu_.info().l2_bytes, available_bytes());
    if (workspace_.problem().cache == CacheMode::warm) copies_ = std::min(copies_, 2);
  }
  for (std::size_t i = 0; copies_ > 1 && i < buffers.size(); ++i) {
    if (i < rotations_.size() && rotations_[i].stride >= bytes(i)) continue;
    const std::int64_t stride = round_up(bytes(i), copy_alignment);
    Rotation rotation{Memory::on_device(stride * (copies_ - 1)), stride};
    if (i < rotations_.size()) {
      rotations_[i] = std::move(rotation);
    } else {
      rotations_.push_back(std::move(rotation));
    }
    graphs_.clear();
  }
}

void Sampler::restore_rotation(int copies) {
  for (std::size_t i = 0; i < rotations_.size(); ++i) {
    auto& [memory, stride, filled_count] = rotations_[i];
    const bool written = workspace_.is_written(i);
    if (!written && filled_count == workspace_.count(i)) continue;
    filled_count = workspace_.count(i);
    workspace_.contents(i).write(gpu_, memory.address(), filled_count,
                                 {(written ? copies : copies_) - 1, static_cast<Word>(stride)});
  }
}

std::vector<Address> Sampler::handles_of_copy(int copy) const {
  if (copy == 0) return workspace_.handles();
  std::vector<Address> handles;
  handles.reserve(rotations_.size());
  for (const Rotation& rotation : rotations_) {
    handles.push_back(rotation.memory.address() + (copy - 1) * rotation.stride);
  }
  return handles;
}

const GraphTimer::Graphs& Sampler::get_graphs(const LoadedKernel& kernel, const Launch& launch,
                                              SamplePlan plan,
                                              const std::function<int(int)>& select_copy) {
  if (graphs_generation_ != workspace_.generation() || graphs_.size() > max_graphs) graphs_.clear();
  graphs_generation_ = workspace_.generation();
  GraphTimer::Graphs& graphs = graphs_[{launch, plan}];
  if (!graphs.timed) {
    graphs = timer_.record(
        plan, [&](int turn) { kernel.enqueue(launch, handles_of_copy(select_copy(turn))); });
  }
  return graphs;
}

Sample Sampler::sample(const LoadedKernel& kernel, const Launch& launch, SampleSize size,
                       double timeout) {
  workspace_.restore(launch);
  workspace_.set_variables(kernel);
  if (can_rotate(kernel)) allocate_rotation();
  const int copies = can_rotate(kernel) ? copies_ : 1;
  if (workspace_.problem().cache == CacheMode::warm) {
    // The L2 residency of a large buffer depends on its pages, so if memory allows, this runs on a
    // copy allocated like a program's buffers, without redzones.
    const auto& graphs = get_graphs(kernel, launch, plan_warm_sample(size.launches),
                                    [&](int) { return copies - 1; });
    if (copies > 1) restore_rotation(copies);
    return {timer_.time(graphs, timeout), "back_to_back"};
  }
  const SamplePlan plan = plan_cold_sample(size, copies, set_bytes(), gpu_.info().l2_bytes);
  const auto& graphs = get_graphs(kernel, launch, plan, [](int turn) { return turn; });
  if (copies > 1) restore_rotation(plan.lead_in + plan.timed);
  timer_.flush_l2();
  return {timer_.time(graphs, timeout), copies > 1 ? "rotation" : "flush"};
}

void Sampler::release_kernel(const std::string& code_hash) {
  std::erase_if(graphs_, [&](const auto& held) { return held.first.first.code_hash == code_hash; });
}

}  // namespace cutune::cuda
