#include "job/input/sweep_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "job/input/job_file.h"
#include "job/input/value_parsers.h"

namespace cutune {
namespace {

std::string joined(const JsonNode& list) {
  std::vector<std::string> items;
  for (const JsonNode& item : list.items()) items.push_back(item.expression_text());
  if (items.empty()) list.reject("the list is empty");
  return fmt::format("{}", fmt::join(items, ","));
}

/// Inserts before the flags' assignments, which therefore take precedence.
void prepend_assignments(const JsonNode& entry, std::string_view key,
                         std::vector<std::string>& into) {
  const auto node = entry.find(key);
  if (!node) return;
  auto place = into.begin();
  for (const auto& [name, values] : node->members())
    place = std::next(into.insert(place, name + "=" + joined(values)));
}

JobRequest read_request(const JsonNode& entry, JobRequest request) {
  entry.reject_unknown_keys({"kernel", "entry", "set", "parameters", "constraints"});
  const JsonNode kernel = entry.at("kernel");
  const bool is_path = kernel.text().find_first_of("./") != std::string::npos;
  request.kernel = is_path ? kernel.path().string() : kernel.text();
  if (const auto name = entry.find("entry"); name && request.entry.empty())
    request.entry = name->text();
  prepend_assignments(entry, "set", request.variables);
  prepend_assignments(entry, "parameters", request.parameters);
  if (const auto constraints = entry.find("constraints")) {
    for (const JsonNode& constraint : constraints->items())
      request.constraints.push_back(constraint.text());
  }
  return request;
}

/// Returns nullopt unless `file` is a sweep file.
std::optional<JsonNode> find_entries(const KernelFile& file) {
  return file.json && file.job_file.extension() == ".json" ? file.json->find("sweep")
                                                           : std::nullopt;
}

}  // namespace

std::vector<Job> Sweep::make_jobs(const JobRequest& request) const {
  return find_entries(file) ? load_jobs(request) : load_jobs(request, file);
}

Sweep read_sweep(const JobRequest& flags) {
  Sweep sweep{open_kernel(flags.kernel)};
  const auto entries = find_entries(sweep.file);
  if (!entries) {
    sweep.requests = {flags};
    return sweep;
  }
  const JsonNode& root = *sweep.file.json;
  check_format_version(root);
  root.reject_unknown_keys({"format_version", "description", "sweep", "devices", "cache"});
  for (const JsonNode& entry : entries->items())
    sweep.requests.push_back(read_request(entry, flags));
  if (sweep.requests.empty()) entries->reject("the list is empty");
  if (const auto devices = root.find("devices")) sweep.devices = joined(*devices);
  if (const auto cache = root.find("cache"))
    sweep.cache = cache_mode_named(cache_words()[cache->find_keyword(cache_words())]);
  return sweep;
}

}  // namespace cutune
