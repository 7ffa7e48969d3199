#include "device/api/hazard_report.h"

#include <fmt/core.h>

#include <algorithm>

namespace cutune::device {

std::optional<FoundHazard> find_new_hazard(const HazardReport& report,
                                           const HazardReport& baseline) {
  const bool is_same_code = report.code->code_hash == baseline.code->code_hash;
  std::optional<FoundHazard> first;
  for (const FoundHazard& hazard : report.hazards) {
    const bool is_global_race = hazard.kind >= Hazard::global_race;
    // Fences order threads in ways that the checker does not model.
    if (is_global_race && report.code->has_fences) continue;
    const auto is_counterpart = [&](const FoundHazard& known) {
      // Whether a test-then-write shows as two writes depends on timing, not on the block.
      if (is_global_race)
        return known.kind >= Hazard::global_race &&
               known.example.location == hazard.example.location;
      if (known.kind != hazard.kind) return false;
      if (!is_same_code) return true;
      if (is_domain_error(hazard.kind)) return known.site == hazard.site;
      return report.code->site_targets.at(known.site) == report.code->site_targets.at(hazard.site);
    };
    if (std::ranges::any_of(baseline.hazards, is_counterpart)) continue;
    // A read that precedes a racing write appears uninitialized; the data race is the cause.
    const auto get_rank = [](Hazard kind) {
      return kind == Hazard::uninitialized_read ? hazard_count : static_cast<unsigned>(kind);
    };
    if (!first || get_rank(hazard.kind) < get_rank(first->kind)) first = hazard;
  }
  return first;
}

std::string describe_hazard(const FoundHazard& hazard, const InstrumentedCode& code,
                            const std::vector<Buffer>& buffers) {
  const auto& [location, thread, other_thread, is_other_block] = hazard.example;
  const std::string& target = code.site_targets.at(hazard.site);
  const std::string shared = target.empty() ? fmt::format("byte {} of shared memory", location)
                                            : fmt::format("byte {} of '{}'", location, target);
  const auto index = static_cast<std::size_t>(location);
  const std::string buffer =
      index < buffers.size() ? "'" + buffers[index].name + "'" : "a __device__ variable";
  const std::string threads = is_other_block
                                  ? "threads of different blocks"
                                  : fmt::format("threads {} and {}", other_thread, thread);
  switch (hazard.kind) {
    case Hazard::variable_overrun:
    case Hazard::shared_overrun:
      return fmt::format("out-of-bounds access: thread {} accesses {}", thread, shared);
    case Hazard::buffer_overrun:
      return fmt::format("out-of-bounds access: thread {} leaves {}", thread, buffer);
    case Hazard::misaligned_access:
      return fmt::format("thread {} uses a misaligned address", thread);
    case Hazard::trap:
      return "it traps or fails an assertion";
    case Hazard::timeout:
      return "a loop does not end";
    case Hazard::uninitialized_read:
      return fmt::format("uninitialized shared memory: thread {} reads {}, which nothing wrote",
                         thread, shared);
    case Hazard::shared_race_between_warps:
    case Hazard::shared_race_within_warp:
      return fmt::format("race on shared memory: {} write and read {} with no barrier between them",
                         threads, shared);
    case Hazard::shared_write_conflict:
      return fmt::format("race on shared memory: {} both write {} with no barrier between them",
                         threads, shared);
    case Hazard::global_race:
      return fmt::format("race on global memory: {} write and read one element of {}", threads,
                         buffer);
    case Hazard::global_write_conflict:
      return fmt::format("race on global memory: {} both write one element of {}", threads, buffer);
  }
  return "";
}

}  // namespace cutune::device
