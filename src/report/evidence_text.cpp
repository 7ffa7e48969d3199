#include "report/evidence_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/legality.h"

namespace cutune {
namespace {

std::string describe_group(const LaunchGroup& group) {
  constexpr std::size_t max_argument_bytes = 60;
  std::string arguments = group.arguments;
  if (arguments.size() > max_argument_bytes) {
    // Truncate between two arguments, so that no value is partially shown.
    const std::size_t end = arguments.rfind(' ', max_argument_bytes);
    if (end != std::string::npos) arguments = arguments.substr(0, end) + " ...";
  }
  return fmt::format("grid {}{}{}", to_text(group.grid), arguments.empty() ? "" : ", ", arguments);
}

}  // namespace

std::string describe_equivalence(const Result& result) {
  const Trial& best = result.trials[*result.best];
  if (result.best == 0 || best.equivalence == Equivalence::none) return "";
  if (best.equivalence == Equivalence::proved)
    return "Analysis of the code proves that the best computes what the baseline does.";
  const std::optional<SizeRange>& range = best.verified_range;
  const std::string sizes =
      range && range->min != range->max
          ? fmt::format(", from {} to {}", to_text(range->min), to_text(range->max))
          : "";
  return fmt::format("The best was tested, not proved, to compute what the baseline does{}.",
                     sizes);
}

std::string describe_covered_launches(const Result& result) {
  constexpr std::size_t max_named_groups = 3;
  if (result.holds_for.empty()) return "";
  std::vector<LaunchGroup> groups = result.holds_for;
  std::ranges::stable_sort(groups, std::greater(), &LaunchGroup::launch_count);
  std::uint64_t launch_count = 0;
  std::vector<std::string> names;
  for (const LaunchGroup& group : groups) {
    launch_count += static_cast<std::uint64_t>(group.launch_count);
    if (names.size() < max_named_groups) names.push_back(describe_group(group));
  }
  if (groups.size() > max_named_groups)
    names.push_back(fmt::format("{} more", groups.size() - max_named_groups));
  const std::uint64_t total_count =
      std::max<std::uint64_t>(launch_count, result.captured ? result.captured->launches : 0);
  return fmt::format("{} of {} {}: {}", launch_count, total_count,
                     total_count == 1 ? "launch" : "launches", fmt::join(names, "; "));
}

std::string get_nothing_to_tune_message(const Result& result) {
  const auto warning = std::ranges::find(result.warnings, "nothing_to_tune", &Warning::kind);
  return warning == result.warnings.end() ? "" : warning->message;
}

}  // namespace cutune
