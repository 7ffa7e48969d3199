#include "inject/capture/launch_list.h"

#include <algorithm>

namespace cutune::inject {
namespace {

// Above this count, a launch of a known shape only marks the bytes in which it differs, such as
// those of a step number.
constexpr std::size_t max_exact_launch_count = 64;
// The index size of an entry or an argument, in addition to its bytes.
constexpr std::int64_t entry_overhead_bytes = 256;
constexpr std::int64_t argument_overhead_bytes = 16;

void mark_varying_bytes(capture::DistinctLaunch& launch,
                        const std::vector<std::string>& arguments) {
  launch.varying_bytes.resize(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    launch.varying_bytes[i].resize(arguments[i].size());
    for (std::size_t byte = 0; byte < arguments[i].size(); ++byte) {
      if (arguments[i][byte] != launch.arguments[i][byte]) launch.varying_bytes[i][byte] = '\xff';
    }
  }
}

}  // namespace

bool LaunchList::append(capture::DistinctLaunch launch, std::int64_t& remaining_bytes) {
  std::int64_t byte_count = entry_overhead_bytes;
  for (const std::string& argument : launch.arguments)
    byte_count += argument_overhead_bytes + std::ssize(argument);
  if (launches_.size() == capture::max_distinct_launch_count || byte_count > remaining_bytes) {
    is_complete_ = false;
    return false;
  }
  remaining_bytes -= byte_count;
  by_dimensions_.try_emplace({launch.shape.block, launch.shape.grid}, launches_.size());
  launches_.push_back(std::move(launch));
  return true;
}

void LaunchList::add_launch(const LaunchShape& shape, std::vector<std::string> arguments,
                            std::int64_t& remaining_bytes) {
  auto key = std::pair(shape, std::move(arguments));
  if (const auto known = by_arguments_.find(key); known != by_arguments_.end()) {
    ++launches_[known->second].count;
    return;
  }
  const auto latest = latest_by_shape_.find(shape);
  if (launches_.size() >= max_exact_launch_count && latest != latest_by_shape_.end() &&
      std::ranges::equal(key.second, launches_[latest->second].arguments, {}, std::ranges::size,
                         std::ranges::size)) {
    mark_varying_bytes(launches_[latest->second], key.second);
    ++launches_[latest->second].count;
  } else if (append({.shape = shape, .arguments = key.second, .count = 1}, remaining_bytes)) {
    latest_by_shape_[shape] = by_arguments_[std::move(key)] = launches_.size() - 1;
  }
}

void LaunchList::add_run(const Dim3& block, const Dim3& grid, std::int64_t& remaining_bytes) {
  const auto known = by_dimensions_.find({block, grid});
  if (known == by_dimensions_.end()) {
    append({.shape = {.block = block, .grid = grid}, .count = 1}, remaining_bytes);
  } else if (!latest_by_shape_.contains(launches_[known->second].shape)) {
    ++launches_[known->second].count;
  }
}

}  // namespace cutune::inject
