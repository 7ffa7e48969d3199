#include "compiler/child/resources.h"

#include <fmt/core.h>

#include "support/strings.h"

namespace cutune::compile {
namespace {

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

/// Returns 16 for "bytes smem" in "Used 30 registers, 16 bytes smem"; 0 if `unit` is absent.
std::int64_t parse_amount(std::string_view unit, std::string_view line) {
  const std::size_t found = line.find(unit);
  if (found == std::string_view::npos) return 0;
  const auto words = split(line.substr(0, found), " ");
  return words.empty() ? 0 : leading_number(words.back());
}

Dim3 read_dimensions(std::string_view name, const binary::ptx::Function& kernel) {
  const binary::ptx::Directive* directive = kernel.find_directive(name);
  if (!directive) return {};
  const auto numbers = split(directive->text, ", ");
  Dim3 dimensions{1, 1, 1};
  for (std::size_t i = 0; i < std::min(numbers.size(), dimensions.size()); ++i) {
    dimensions[i] = leading_number(numbers[i]);
  }
  return dimensions;
}

}  // namespace

KernelResources query_resources(const binary::ptx::Function& kernel, std::string_view ptxas_log) {
  const std::string_view report = after(ptxas_log, fmt::format("properties for {}\n", kernel.name));
  const std::string_view frame = first_line(report);
  const std::string_view usage = first_line(after(report, ": Used"));
  const Dim3 bounds = read_dimensions("maxntid", kernel);
  return {.registers = static_cast<int>(parse_amount("registers", usage)),
          .barriers = static_cast<int>(parse_amount("barriers", usage)),
          .static_shared_bytes = parse_amount("bytes smem", usage),
          .stack_bytes = std::max(parse_amount("bytes stack frame", frame),
                                  parse_amount("bytes cumulative stack size", usage)),
          .spill_store_bytes = parse_amount("bytes spill stores", frame),
          .spill_load_bytes = parse_amount("bytes spill loads", frame),
          .max_threads = bounds[0] * bounds[1] * bounds[2],
          .required_block = read_dimensions("reqntid", kernel),
          .required_cluster = read_dimensions("reqnctapercluster", kernel),
          .max_cluster_blocks = read_dimensions("maxclusterrank", kernel)[0],
          .grid_counts_clusters = kernel.find_directive("blocksareclusters") != nullptr};
}

}  // namespace cutune::compile
