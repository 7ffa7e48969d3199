#include "tuning/backends/compiling.h"

#include <algorithm>

#include "core/legality.h"
#include "core/rounding.h"
#include "job/binding.h"
#include "support/error.h"

namespace cutune {
namespace {

constexpr int register_limit = 255;

/// Only the compiler knows that a kernel's grid is specified in clusters.
void count_in_clusters(Candidate& candidate, const Dim3& cluster) {
  Dim3& grid = candidate.configuration.shape.grid;
  for (std::size_t axis = 0; axis < 3; ++axis) grid[axis] = ceil_div(grid[axis], cluster[axis]);
  candidate.configuration.grid_follows_threads = false;
  candidate.trial.shape.grid = grid;
}

}  // namespace

void reject(Trial& trial, Status status, std::string reason) {
  trial.status = status;
  trial.reason = std::move(reason);
}

Candidate start_compiling(const Instance& instance, Configuration configuration,
                          const TextTemplate& entry, const Toolchain& toolchain) {
  const Variant variant = make_variant(instance.job(), entry, configuration, toolchain);
  Candidate candidate = make_candidate(instance.job(), std::move(configuration));
  if (const auto broken = find_device_limit_violation(candidate.trial.shape, instance.limits())) {
    reject(candidate.trial, Status::illegal, *broken);
  } else if (variant.max_registers < 0 || variant.max_registers > register_limit) {
    reject(
        candidate.trial, Status::illegal,
        fmt::format("max_registers is {}, outside 0 to {}", variant.max_registers, register_limit));
  } else {
    candidate.compilation = toolchain.compiler.submit(toolchain.source, variant);
  }
  return candidate;
}

void await(Candidate& candidate, const DeviceLimits& limits) {
  Trial& trial = candidate.trial;
  if (trial.status != Status::legal) return;
  const Compilation& compilation = candidate.compilation.get();
  if (!compilation.kernel) {
    return reject(trial, compilation.timed_out ? Status::timeout : Status::compile_error,
                  compilation.error);
  }
  trial.compiler = compilation.kernel->compiler;
  trial.resources = compilation.kernel->resources;
  if (trial.resources->grid_counts_clusters && candidate.configuration.grid_follows_threads)
    count_in_clusters(candidate, trial.resources->required_cluster);
  if (const auto broken = broken_kernel_limit(trial.shape, *trial.resources, limits))
    return reject(trial, Status::illegal, *broken);
  trial.occupancy = compute_occupancy(trial.shape, *trial.resources, limits);
}

PlannedLaunch plan_launch(const Candidate& candidate,
                          const std::vector<std::string>& parameter_types,
                          const LaunchFactory& make_launch) {
  PlannedLaunch planned{candidate.trial};
  if (planned.trial.status != Status::legal) return planned;
  const std::shared_ptr<const CompiledKernel> kernel = candidate.compilation.get().kernel;
  if (const auto mismatch = type_mismatch(kernel->parameter_types, parameter_types)) {
    reject(planned.trial, Status::illegal, *mismatch);
  } else {
    planned.runnable = {make_launch(candidate.configuration), kernel};
    planned.runnable->launch.code_hash = kernel->code_hash;
  }
  return planned;
}

PlannedLaunch finish_compiling(Candidate candidate, const DeviceLimits& limits,
                               const std::vector<std::string>& parameter_types,
                               const LaunchFactory& make_launch) {
  await(candidate, limits);
  try {
    return plan_launch(candidate, parameter_types, make_launch);
  } catch (const InputError& error) {
    reject(candidate.trial, Status::illegal, error.what());
    return {std::move(candidate.trial)};
  }
}

void reject_unset_constants(const Job& job, const Candidate& compiled) {
  const std::vector<std::string>& unset = compiled.compilation.get().kernel->unset_constants;
  if (unset.empty() || job.constants_may_be_unset) return;
  const std::string& name = unset.front();
  if (job.captured)
    throw InputError("the kernel reads the __constant__ variable {}, which the capture lacks",
                     name);
  throw InputError(
      R"(the kernel reads the __constant__ variable {0}, which nothing sets. Give it contents: )"
      R"(--fill {1}=random, --arg '{1}=[1, 2.5]', or in a job file "symbols": [{{"name": "{0}"}}])",
      name, name.substr(name.rfind(':') + 1));
}

void reject_unlisted_variables(const Job& job, const Candidate& compiled) {
  for (const std::string& name : compiled.compilation.get().kernel->unlisted_variables) {
    if (job.constants_may_be_unset || std::ranges::count(job.unchecked_variables, name) > 0)
      continue;
    throw InputError(
        R"(the kernel uses the __device__ variable {0}, which would go unchecked. If it is an input )"
        R"(or an output, say what it starts with, as in --fill {1}=0 or in a job file "symbols": )"
        R"([{{"name": "{0}", "fill": 0}}]. To leave it as it is, give only --compare {1}=none)",
        name, name.substr(name.rfind(':') + 1));
  }
}

Result make_result(const Job& job, const Toolchain& toolchain, const Candidate& compiled) {
  return {.entry = job.entry->text(),
          .source = toolchain.source.file(),
          .source_hash = toolchain.source.hash(),
          .toolkit = toolchain.compiler.toolkit_version(),
          .flags = compiled.compilation.get().kernel->flags};
}

}  // namespace cutune
