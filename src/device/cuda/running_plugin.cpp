#include "device/cuda/running_plugin.h"

#include <fmt/core.h>

#include <map>
#include <vector>

#include "core/legality.h"

namespace cutune::cuda {
namespace {

using Texts = std::map<std::string, std::string>;

std::vector<CutuneValue> list_values(const Texts& texts) {
  std::vector<CutuneValue> values;
  values.reserve(texts.size());
  for (const auto& [name, text] : texts) values.push_back({name.c_str(), text.c_str()});
  return values;
}

/// Only the context's state distinguishes a plugin error from the fault of an earlier kernel.
void expect_no(const char* message, const char* call, Status status = Status::launch_error) {
  if (!message) return;
  const std::string reason = fmt::format("the plugin's {}: {}", call, message);
  throw LaunchFailure(cuCtxSynchronize() == CUDA_SUCCESS ? status : Status::crashed, reason);
}

}  // namespace

RunningPlugin::RunningPlugin(Gpu& gpu, const Problem& problem)
    : gpu_(gpu), plugin_(open_plugin(problem.plugin)) {
  Texts texts{{"seed", std::to_string(problem.seed)}};
  for (const auto& [name, value] : problem.scope) texts[name] = to_text(value);
  const std::vector<CutuneValue> values = list_values(texts);
  expect_no(plugin_.setup(values.data(), values.size(), &state_), "setup");
  check(cuCtxSynchronize());
}

RunningPlugin::~RunningPlugin() {
  cuCtxSynchronize();
  plugin_.teardown(state_);
}

void RunningPlugin::configure(const Launch& launch) {
  const std::vector<CutuneValue> values = list_values(launch.parameters);
  expect_no(plugin_.configure(state_, values.data(), values.size()), "configure", Status::illegal);
}

void RunningPlugin::reset() {
  expect_no(plugin_.reset(state_, gpu_.stream()), "reset");
  check(cuCtxSynchronize());
}

void RunningPlugin::enqueue() { expect_no(plugin_.enqueue(state_, gpu_.stream()), "enqueue"); }

std::span<const CutuneOutput> RunningPlugin::outputs() {
  const CutuneOutput* list = nullptr;
  std::size_t count = 0;
  expect_no(plugin_.outputs(state_, &list, &count), "outputs");
  return {list, count};
}

CheckedLaunch RunningPlugin::check_kernels() {
  const CutuneKernel* list = nullptr;
  std::size_t count = 0;
  expect_no(plugin_.kernels(state_, &list, &count), "kernels");
  CheckedLaunch checked;
  for (const auto& [function, grid, block, shared_bytes] : std::span(list, count)) {
    const LaunchShape shape{.block = {block[0], block[1], block[2]},
                            .grid = {grid[0], grid[1], grid[2]},
                            .shared_bytes = static_cast<std::int64_t>(shared_bytes)};
    const KernelResources resources{
        .registers = get_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .static_shared_bytes = get_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .stack_bytes = get_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
    auto broken = find_device_limit_violation(shape, gpu_.info().limits);
    if (!broken) broken = broken_kernel_limit(shape, resources, gpu_.info().limits);
    // A driver limit that register usage does not explain comes from __launch_bounds__.
    const KernelResources bounded{
        .max_threads = get_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)};
    if (!broken) broken = broken_kernel_limit(shape, bounded, gpu_.info().limits);
    if (broken) throw LaunchFailure(Status::illegal, *broken);
    if (checked.main_kernel) continue;
    checked.main_kernel = {shape, resources};
    check(cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &checked.blocks_per_sm, function, static_cast<int>(volume(shape.block)), shared_bytes));
  }
  return checked;
}

}  // namespace cutune::cuda
