#include "tuning/verification/equivalence_tester.h"

#include <algorithm>

#include "binary/ptx/analysis/compared_constants.h"
#include "binary/ptx/analysis/shape_independence.h"

namespace cutune::tuning {
namespace {

namespace ptx = binary::ptx;

std::vector<ptx::KernelArgument> describe_arguments(const Launch& launch,
                                                    const std::vector<std::string>& unknown_bytes) {
  std::vector<ptx::KernelArgument> arguments;
  for (const auto& [bytes, slots] : launch.arguments) {
    std::string mask = unknown_bytes.empty() ? "" : unknown_bytes.at(arguments.size());
    mask.resize(bytes.size());
    for (const BufferSlot& slot : slots) mask.replace(slot.offset, sizeof(void*), sizeof(void*), 1);
    arguments.push_back({bytes, std::move(mask)});
  }
  return arguments;
}

bool has_same_code_and_data(const Launch& first, const Launch& second) {
  return std::tie(first.code_hash, first.arguments, first.counts, first.parameters) ==
         std::tie(second.code_hash, second.arguments, second.counts, second.parameters);
}

std::vector<Evidence> read_evidence(const device::EquivalenceReply& reply,
                                    std::size_t candidate_count) {
  if (const std::string& fault = reply.baseline.fault; !fault.empty())
    return std::vector(candidate_count,
                       Evidence{.reason = "the baseline fails in a test: " + fault});
  std::vector<Evidence> evidence;
  evidence.reserve(candidate_count);
  for (const auto& [fault, coverage] : reply.candidates) {
    if (!fault.empty()) {
      evidence.push_back({.status = Status::wrong_output, .reason = fault});
    } else if (reply.has_constant_output) {
      evidence.push_back({.reason = "the baseline gave the same output on every test input; give a "
                                    "fill on which it differs"});
    } else {
      evidence.push_back({Equivalence::tested, Status::ok, "", coverage});
    }
  }
  return evidence;
}

}  // namespace

bool is_same_computation(const Launch& first, const Launch& second) {
  LaunchShape shape = second.shape;
  shape.carveout = first.shape.carveout;
  return has_same_code_and_data(first, second) && shape == first.shape;
}

bool EquivalenceTester::is_shape_independent(const Runnable& baseline, const Runnable& candidate,
                                             const std::vector<std::string>& unknown_bytes) {
  if (!baseline.kernel || !has_same_code_and_data(baseline.launch, candidate.launch)) return false;
  const KernelGraphResult& graph = analyses_.get_graph(*baseline.kernel);
  const auto get_dimensions = [](const Runnable& runnable) {
    const LaunchShape& shape = runnable.launch.shape;
    return ptx::LaunchDimensions{shape.block, get_block_counts(shape, runnable.kernel->resources)};
  };
  return graph &&
         !ptx::find_shape_dependence(**graph, describe_arguments(baseline.launch, unknown_bytes),
                                     get_dimensions(baseline), get_dimensions(candidate));
}

bool EquivalenceTester::is_proved(const Runnable& baseline, const Runnable& candidate,
                                  const std::vector<std::string>& unknown_bytes) {
  return is_same_computation(baseline.launch, candidate.launch) ||
         is_shape_independent(baseline, candidate, unknown_bytes);
}

Reply EquivalenceTester::run_test(const Runnable& baseline,
                                  const std::vector<const Runnable*>& candidates,
                                  const TestOptions& options) {
  std::vector<std::shared_ptr<const CompiledKernel>> kernels;
  const std::set<std::string> approximations = analyses_.list_approximations(*baseline.kernel);
  const auto describe = [&](const Runnable& runnable) {
    const InstrumentedKernel& instrumented = *analyses_.get_instrumented(*runnable.kernel);
    kernels.insert(kernels.end(), {runnable.kernel, instrumented.kernel});
    return device::LaunchUnderTest{
        runnable.launch, instrumented.code,
        !std::ranges::includes(approximations, analyses_.list_approximations(*runnable.kernel))};
  };
  auto [integers, floats] = ptx::find_compared_constants(**analyses_.get_graph(*baseline.kernel),
                                                         describe_arguments(baseline.launch, {}));
  device::EquivalenceRequest request{.baseline = describe(baseline),
                                     .depth = options.depth,
                                     .forbids_extra_accesses = options.forbids_extra_accesses,
                                     .compared_integers = std::move(integers),
                                     .compared_floats = std::move(floats)};
  for (const Runnable* candidate : candidates) request.candidates.push_back(describe(*candidate));
  return supervisor_.test_equivalence(request, kernels);
}

/// All of them can be instrumented.
std::vector<Evidence> EquivalenceTester::test(const Runnable& baseline,
                                              const std::vector<const Runnable*>& candidates,
                                              const TestOptions& options) {
  std::vector<Evidence> evidence;
  if (candidates.empty()) return evidence;
  const Reply reply = run_test(baseline, candidates, options);
  if (reply.equivalence) return read_evidence(*reply.equivalence, candidates.size());
  // Any of the launches may have ended the worker, so first the baseline is tested against itself.
  if (const Reply alone = run_test(baseline, {&baseline}, options); !alone.equivalence) {
    return std::vector(candidates.size(),
                       Evidence{.reason = "the baseline fails in a test: " + alone.reason});
  }
  for (const Runnable* candidate : candidates) {
    const Reply own = candidates.size() == 1 ? reply : run_test(baseline, {candidate}, options);
    if (own.equivalence) {
      evidence.push_back(read_evidence(*own.equivalence, 1).at(0));
    } else if (requires_worker_restart(own.status) && !own.is_external_termination) {
      evidence.push_back({.status = own.status, .reason = own.reason + ", on generated inputs"});
    } else {
      evidence.push_back({.reason = "its instrumented code does not run: " + own.reason});
    }
  }
  return evidence;
}

std::vector<Evidence> EquivalenceTester::compare(const Runnable& baseline,
                                                 const std::vector<const Runnable*>& candidates,
                                                 const TestOptions& options) {
  std::vector<Evidence> evidence(candidates.size());
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!baseline.kernel) {
      evidence[i].equivalence = Equivalence::tested;
    } else if (is_proved(baseline, *candidates[i])) {
      evidence[i].equivalence = Equivalence::proved;
    } else {
      analyses_.start_instrumenting(*baseline.kernel);
      analyses_.start_instrumenting(*candidates[i]->kernel);
      indices.push_back(i);
    }
  }
  std::erase_if(indices, [&](std::size_t i) {
    for (const Runnable* runnable : {candidates[i], &baseline}) {
      const auto& instrumented = analyses_.get_instrumented(*runnable->kernel);
      if (!instrumented) evidence[i].reason = instrumented.error();
    }
    return !evidence[i].reason.empty();
  });
  std::vector<const Runnable*> testable;
  testable.reserve(indices.size());
  for (const std::size_t i : indices) testable.push_back(candidates[i]);
  std::vector<Evidence> tested = test(baseline, testable, options);
  for (std::size_t i = 0; i < indices.size(); ++i) evidence[indices[i]] = std::move(tested.at(i));
  return evidence;
}

bool EquivalenceTester::is_out_of_bounds(const Runnable& runnable) {
  if (!runnable.kernel || !analyses_.get_instrumented(*runnable.kernel)) return false;
  const Reply reply = run_test(runnable, {}, {device::TestDepth::original_input});
  return reply.equivalence && !reply.equivalence->baseline.fault.empty();
}

}  // namespace cutune::tuning
