#include "job/input/capture_file.h"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "job/input/kernel_name.h"

namespace cutune {
namespace {

constexpr std::int64_t max_int = INT32_MAX;
// So that sums of counts, and of addresses and sizes, cannot overflow.
constexpr std::int64_t max_count = 1LL << 60;
constexpr std::int64_t address_space = 1LL << 56;

std::int64_t get_integer(const JsonNode& node, std::int64_t least, std::int64_t most) {
  if (!node.is_number()) node.reject("expected a number");
  const std::int64_t number = node.expression().integer({});
  if (number < least || number > most) node.reject(fmt::format("expected {} to {}", least, most));
  return number;
}

Dim3 read_dim3(const JsonNode& node, std::int64_t least, std::int64_t most) {
  const std::vector<JsonNode> axes = node.items();
  if (axes.size() != 3) node.reject("expected three numbers");
  return {get_integer(axes[0], least, most), get_integer(axes[1], least, most),
          get_integer(axes[2], least, most)};
}

/// An untrusted capture must not refer to files outside its directory.
std::string file_name(const JsonNode& node) {
  std::string name = node.text();
  if (name.empty() || name == ".." || name.find_first_of(std::string("/\0", 2)) != name.npos)
    node.reject("expected the plain name of a file");
  return name;
}

std::string parse_bytes(const JsonNode& node) {
  const std::string text = node.text();
  std::string bytes;
  for (const char* next = text.data(); next < text.data() + text.size(); next += 2) {
    unsigned char byte = 0;
    if (std::from_chars(next, next + 2, byte, 16).ptr != next + 2)
      node.reject("expected pairs of hexadecimal digits");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

capture::Region read_region(const JsonNode& node, std::int64_t lowest) {
  const auto constant = node.find("constant_variable");
  const auto variable = constant ? constant : node.find("device_variable");
  const std::string name = variable ? variable->text() : "";
  return {.address = get_integer(node.at("address"), lowest, address_space),
          .bytes = get_integer(node.at("bytes"), 1, address_space),
          .before = file_name(node.at("before")),
          .after = file_name(node.at("after")),
          .pointers = get_integer(node.at("pointers"), 0, max_count),
          .variable = name,
          .is_constant = constant.has_value()};
}

capture::Recording read_recording(const JsonNode& node, const capture::Kernel& kernel) {
  const auto count = [&](const char* key) { return get_integer(node.at(key), 0, max_int); };
  capture::Recording recording{
      .launch = get_integer(node.at("launch"), 1, max_count),
      .code = file_name(node.at("code")),
      .architecture = node.at("architecture").text(),
      .shape = {.block = kernel.block,
                .grid = kernel.grid,
                .cluster = read_dim3(node.at("cluster"), 1, 1024),
                .shared_bytes = count("dynamic_shared_bytes"),
                .carveout = static_cast<int>(get_integer(node.at("carveout"), -1, 100))},
      .resources = {.registers = static_cast<int>(get_integer(node.at("registers"), 0, 1024)),
                    .static_shared_bytes = count("static_shared_bytes"),
                    .stack_bytes = count("stack_bytes"),
                    .max_threads = count("max_threads"),
                    .required_cluster = read_dim3(node.at("required_cluster"), 0, 1024)}};
  const Dim3& cluster = recording.resources.required_cluster;
  if (cluster[0] > 0 && volume(cluster) == 0) node.at("required_cluster").reject("an axis is 0");
  for (const JsonNode& argument : node.at("arguments").items())
    recording.arguments.push_back(parse_bytes(argument));
  if (const auto ptx = node.find("ptx")) recording.ptx = file_name(*ptx);
  if (const auto library = node.find("library")) recording.library = library->text();
  const std::vector<JsonNode> regions = node.at("memory").items();
  if (regions.size() > capture::max_regions)
    node.at("memory").reject(fmt::format("there are more than {} regions", capture::max_regions));
  std::int64_t lowest = 1;
  for (const JsonNode& item : regions) {
    const capture::Region& region = recording.memory.emplace_back(read_region(item, lowest));
    lowest = region.address + region.bytes;
  }
  return recording;
}

capture::DistinctLaunch read_distinct_launch(const JsonNode& node) {
  const auto read_byte_strings = [&](const char* key) {
    std::vector<std::string> strings;
    if (const auto list = node.find(key)) {
      for (const JsonNode& item : list->items()) strings.push_back(parse_bytes(item));
    }
    return strings;
  };
  capture::DistinctLaunch launch{
      .shape = {.block = read_dim3(node.at("block"), 1, 1024),
                .grid = read_dim3(node.at("grid"), 1, max_int),
                .cluster = read_dim3(node.at("cluster"), 0, 1024),
                .shared_bytes = get_integer(node.at("dynamic_shared_bytes"), 0, max_int)},
      .arguments = read_byte_strings("arguments"),
      .varying_bytes = read_byte_strings("varying_bytes"),
      .count = get_integer(node.at("count"), 0, max_count)};
  if (!launch.varying_bytes.empty() &&
      !std::ranges::equal(launch.varying_bytes, launch.arguments, {}, std::ranges::size,
                          std::ranges::size))
    node.at("varying_bytes")
        .reject("expected one mask for each argument, of that argument's length");
  return launch;
}

void read_launch_list(const JsonNode& node, capture::Kernel& kernel) {
  if (const auto list = node.find("distinct_launches")) {
    const std::vector<JsonNode> items = list->items();
    if (items.size() > capture::max_distinct_launch_count)
      list->reject(fmt::format("there are more than {}", capture::max_distinct_launch_count));
    for (const JsonNode& item : items)
      kernel.distinct_launches.push_back(read_distinct_launch(item));
  }
  const auto is_complete = node.find("lists_every_launch");
  kernel.lists_every_launch = is_complete && is_complete->get_bool();
}

}  // namespace

bool is_capture(const std::filesystem::path& file) {
  return file.filename() == capture::index_name;
}

capture::Capture read_capture_index(const JsonNode& index) {
  const JsonNode version = index.at("format_version");
  if (get_integer(version, 0, max_int) != capture::format_version)
    version.reject(fmt::format("this cutune reads version {}", capture::format_version));
  capture::Capture capture{.data = file_name(index.at("data"))};
  for (const JsonNode& node : index.at("kernels").items()) {
    capture::Kernel kernel{.symbol = node.at("symbol").text(),
                           .launches = get_integer(node.at("launches"), 0, max_count),
                           .gpu_ns = get_integer(node.at("gpu_ns"), 0, max_count),
                           .block = read_dim3(node.at("block"), 1, 1024),
                           .grid = read_dim3(node.at("grid"), 1, max_int)};
    if (const auto recording = node.find("recording")) {
      kernel.recording = read_recording(*recording, kernel);
    } else {
      kernel.reason = node.at("reason").text();
    }
    read_launch_list(node, kernel);
    capture.kernels.push_back(std::move(kernel));
  }
  return capture;
}

capture::Capture read_capture(const std::filesystem::path& index) {
  return read_capture_index(JsonNode::read(index, capture_index_bounds));
}

std::vector<CapturedKernelStats> list_kernel_stats(const capture::Capture& capture) {
  double total_ns = 0;
  for (const capture::Kernel& kernel : capture.kernels)
    total_ns += static_cast<double>(kernel.gpu_ns);
  std::map<std::string, int> seen;
  std::vector<CapturedKernelStats> uses;
  for (const capture::Kernel& kernel : capture.kernels) {
    std::string name = KernelName(kernel.symbol).brief();
    if (const int count = ++seen[name]; count > 1) name += fmt::format(" #{}", count);
    const auto ns = static_cast<double>(kernel.gpu_ns);
    uses.push_back({.kernel = std::move(name),
                    .symbol = kernel.symbol,
                    .launches = kernel.launches,
                    .gpu_us = ns / 1000,
                    .share = total_ns > 0 ? ns / total_ns : 0,
                    .block = kernel.block,
                    .grid = kernel.grid,
                    .reason = kernel.reason});
  }
  return uses;
}

}  // namespace cutune
