#include "device/cuda/silent_stores.h"

#include <map>
#include <optional>

namespace cutune::cuda {
namespace {

using Step = WriteDetectionArgs::Step;

/// Keyed by buffer index. Buffers with no marks left are removed.
using Marks = std::map<std::size_t, Memory>;

Marks mark_all(Gpu& gpu, const Workspace& workspace) {
  Marks marks;
  for (std::size_t i = 0; i < workspace.size(); ++i) {
    const Buffer& buffer = workspace.problem().buffers[i];
    // Perturbation would turn a null pointer into an invalid one.
    if (buffer.is_const || buffer.holds_pointers || buffer.comparison != Comparison::elements)
      continue;
    const std::int64_t words = compute_bytes(buffer, buffer.count) / std::int64_t{sizeof(Word)};
    const Memory& added =
        marks.emplace(i, Memory::allocate_with_host_fallback(words)).first->second;
    check(cuMemsetD8Async(added.address(), 1, words, gpu.stream()));
  }
  return marks;
}

}  // namespace

bool poison_silent_stores(Gpu& gpu, Workspace& workspace, const LoadedKernel& kernel,
                          const Launch& launch, double timeout) {
  Marks marks = mark_all(gpu, workspace);
  const auto apply = [&](Step step) {
    for (auto each = marks.begin(); each != marks.end();) {
      WriteDetectionArgs sift = workspace.sift(step, each->first, each->second);
      sift.marked = gpu.clear_results(1);
      gpu.run(sift, sift.words);
      const bool unmarks = step == Step::keep_original || step == Step::keep_rewritten;
      each = unmarks && gpu.read_results(1).front() == 0 ? marks.erase(each) : std::next(each);
    }
  };
  const auto run_between = [&](std::optional<Step> before, Step after) {
    if (marks.empty()) return;
    workspace.reset(launch, Placement::redzone, Inputs::original);
    if (before) apply(*before);
    workspace.run(kernel, launch, timeout);
    apply(after);
  };

  // Keep the words that are unchanged; of those, the ones that are written, and so are not inputs;
  // and of those, the ones that end up correct regardless of their previous value.
  run_between(std::nullopt, Step::keep_original);
  run_between(Step::perturb, Step::keep_rewritten);
  run_between(Step::poison, Step::keep_original);
  for (auto& [buffer, marked] : marks) workspace.spoil_before_checks(buffer, std::move(marked));
  return !marks.empty();
}

}  // namespace cutune::cuda
