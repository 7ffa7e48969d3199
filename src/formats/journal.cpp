#include "formats/journal.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/value_json.h"
#include "formats/report_fields.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace cutune {
namespace {

namespace fs = std::filesystem;
// Parsing does not preserve key order, since an ordered object takes quadratic time to build.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr int journal_format_version = 1;
constexpr std::string_view line_start = R"({"format_version":)";
constexpr std::size_t max_line_length = 1 << 20;
constexpr std::uintmax_t max_resumed_journal_bytes = 2ULL << 30;
constexpr int max_nesting_depth = 8;
constexpr std::size_t max_reason_length = 4000;
constexpr std::uintmax_t max_default_journal_bytes = 64 << 20;

OrderedJson entry_json(const JournalEntry& entry) {
  const Trial& trial = entry.trial;
  OrderedJson json{{"format_version", journal_format_version},
                   {"context", entry.context},
                   {"launch", entry.launch},
                   {"parameters", trial.parameters},
                   {"status", get_name(trial.status)},
                   {"reason", trial.reason.substr(0, max_reason_length)}};
  if (const auto& timing = trial.timing) {
    const auto& [median, low, high] = timing->microseconds;
    json["time_us"] = {
        {"median", median}, {"low", low}, {"high", high}, {"samples", timing->samples}};
    json["timing_method"] = timing->method;
    json["finalist"] = timing->is_confirmed;
  }
  if (trial.resources && trial.occupancy) {
    json["kernel"] = {{"block", trial.shape.block},
                      {"grid", trial.shape.grid},
                      {"dynamic_shared_bytes", trial.shape.shared_bytes},
                      {"static_shared_bytes", trial.resources->static_shared_bytes},
                      {"stack_bytes", trial.resources->stack_bytes},
                      {"registers", trial.resources->registers},
                      {"blocks_per_sm", trial.occupancy->blocks_per_sm},
                      {"occupancy_limited_by", trial.occupancy->limited_by}};
  }
  if (const auto& run = trial.profile) {
    json["run"] = {{"kernels", run->kernels},
                   {"streams", run->streams},
                   {"most_concurrent", run->max_concurrent_count},
                   {"longest_launch_us", run->longest_launch_us},
                   {"host_enqueue_us", run->enqueue_us}};
  }
  return json;
}

bool is_shallow(const Json& json, int levels) {
  if (!json.is_structured()) return true;
  return levels > 0 && std::all_of(json.begin(), json.end(),
                                   [&](const Json& part) { return is_shallow(part, levels - 1); });
}

/// A plain conversion would accept any number, and wrap it around.
template <typename Integer = int>
Integer read_count(const Json& json) {
  if (!json.is_number_unsigned() || !std::in_range<Integer>(json.get<std::uint64_t>()))
    throw std::invalid_argument("not a count");
  return json;
}

Dim3 read_dim3(const Json& json) {
  Dim3 size;
  for (std::size_t axis = 0; axis < size.size(); ++axis)
    size[axis] = read_count<std::int64_t>(json.at(axis));
  return size;
}

/// Throws for a record that lacks a field, or that would be invalid in a report.
Trial read_trial(const Json& json) {
  Trial trial{.parameters = json.at("parameters"),
              .status = status_named(json.at("status").get<std::string>()).value(),
              .reason = json.at("reason")};
  if (trial.status == Status::ok) {
    const Json& time = json.at("time_us");
    trial.timing = {{time.at("median"), time.at("low"), time.at("high")},
                    read_count<std::size_t>(time.at("samples")),
                    json.at("timing_method"),
                    json.at("finalist")};
  }
  if (trial.status == Status::legal) throw std::invalid_argument("no outcome");
  if (const auto kernel = json.find("kernel"); kernel != json.end()) {
    trial.shape = {.block = read_dim3(kernel->at("block")),
                   .grid = read_dim3(kernel->at("grid")),
                   .shared_bytes = read_count(kernel->at("dynamic_shared_bytes"))};
    trial.resources = {.registers = read_count(kernel->at("registers")),
                       .static_shared_bytes = read_count(kernel->at("static_shared_bytes")),
                       .stack_bytes = read_count(kernel->at("stack_bytes"))};
    trial.occupancy = {read_count<std::int16_t>(kernel->at("blocks_per_sm")),
                       kernel->at("occupancy_limited_by")};
  }
  if (const auto run = json.find("run"); run != json.end()) {
    trial.profile = {read_count(run->at("kernels")), read_count(run->at("streams")),
                     read_count(run->at("most_concurrent")), run->at("longest_launch_us"),
                     run->at("host_enqueue_us")};
  }
  check_trial({.trial = trial, .has_status = true});
  return trial;
}

/// Returns the prefix of the next line that fits in `buffer`. The next call skips the rest.
std::optional<std::string_view> next_line(std::istream& file, std::vector<char>& buffer) {
  if (file.fail() && !file.eof() && !file.bad()) {
    file.clear();
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  file.getline(buffer.data(), std::ssize(buffer));
  if (file.gcount() == 0) return std::nullopt;
  return std::string_view(buffer.data(), file.gcount() - (file.good() ? 1 : 0));
}

/// cutune 0.1.0 also recorded external terminations, which are unrelated to the launch.
bool is_external_termination(std::string_view reason) {
  return reason.starts_with("the GPU worker died (Killed)") ||
         reason.starts_with("the GPU worker died (Terminated)");
}

}  // namespace

Journal::Journal(fs::path file, bool resume) : path_(std::move(file)) {
  std::error_code missing;
  if (fs::is_regular_file(path_, missing)) read(resume);
}

void Journal::read(bool keep) {
  if (keep && fs::file_size(path_) > max_resumed_journal_bytes) {
    throw InputError("{} is larger than the limit of {} MiB for --resume", path_.string(),
                     max_resumed_journal_bytes >> 20);
  }
  std::ifstream file(path_, std::ios::binary);
  std::vector<char> buffer(max_line_length + 1);
  bool is_first = true;
  while (const std::optional<std::string_view> line = next_line(file, buffer)) {
    if (line->empty()) continue;
    // Appending to a file that is not a journal would corrupt it.
    if (std::exchange(is_first, false) && !line->starts_with(line_start.substr(0, line->size()))) {
      throw InputError("{} is not a cutune journal", path_.string());
    }
    if (!keep) return;
    const Json json = Json::parse(*line, nullptr, false);
    if (!json.is_object() || !is_shallow(json, max_nesting_depth)) continue;
    const Json version = json.value("format_version", Json());
    if (version.is_number() && version > journal_format_version) {
      throw InputError("{} was written by a later cutune, in format {}", path_.string(),
                       version.dump());
    }
    try {
      Trial trial = read_trial(json);
      if (!is_external_termination(trial.reason))
        known_[json.at("context")][json.at("launch")] = std::move(trial);
    } catch (const std::exception&) {
      continue;  // The entry's launch is measured again.
    }
  }
}

const std::map<std::string, Trial>& Journal::get_trials_for_context(
    const std::string& context) const {
  static const std::map<std::string, Trial> nothing;
  const auto found = known_.find(context);
  return found == known_.end() ? nothing : found->second;
}

void Journal::append(const std::vector<JournalEntry>& entries) {
  if (entries.empty()) return;
  // Starts with a newline, in case the last write was truncated.
  std::string text = "\n";
  for (const JournalEntry& entry : entries)
    text += entry_json(entry).dump(-1, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
  const std::lock_guard lock(mutex_);
  if (file_.get() < 0)
    file_ = os::Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!os::write_all(file_, text))
    failure_ = fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno));
}

std::string Journal::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

fs::path default_journal(const fs::path& job_file, const std::string& part, bool fresh_run) {
  std::error_code ignored;
  const fs::path directory = os::get_state_directory() / "journals";
  fs::create_directories(directory, ignored);
  fs::path file =
      directory / (os::sha256(fs::weakly_canonical(job_file, ignored).string()).substr(0, 16) +
                   part + ".jsonl");
  if (fresh_run && fs::exists(file, ignored) &&
      fs::file_size(file, ignored) > max_default_journal_bytes) {
    fs::rename(file, fs::path(file) += ".old", ignored);
  }
  return file;
}

}  // namespace cutune
