#include "formats/report_fields.h"

#include <charconv>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "support/error.h"

namespace cutune {
namespace {

/// Ensures that the product of two such counts fits in an int.
constexpr int max_units = 1 << 15;

/// One value of the document, with type-checked conversions.
class Field {
 public:
  Field(std::string_view key, const Value& value) : key_(key), value_(value) {}

  void to(std::string& text) const { text = as<std::string>("a string"); }
  void to(bool& truth) const { truth = as<bool>("true or false"); }

  void to(double& number) const {
    const std::optional<double> real = to_real(value_);
    if (!real) reject("a number");
    number = *real;
  }

  template <std::integral Integer>
  void to(Integer& number, std::int64_t least = 0,
          std::uint64_t most = std::numeric_limits<Integer>::max()) const {
    const std::int64_t whole = as<std::int64_t>("a whole number");
    if (whole < least || std::cmp_greater(whole, most))
      reject(fmt::format("from {} to {}", least, most));
    number = static_cast<Integer>(whole);
  }

  void to(Dim3& size) const {
    const auto& axes = as<Value::List>("three whole numbers");
    if (axes.size() != size.size()) reject("three whole numbers");
    // An illegal launch is reported with whatever dimensions its job computed.
    for (std::size_t i = 0; i < size.size(); ++i)
      size[i] = Field(key_, axes[i]).as<std::int64_t>("three whole numbers");
  }

  void to(Status& status) const {
    const std::optional<Status> named = status_named(as<std::string>("a string"));
    if (!named) reject("a known status");
    status = *named;
  }

  void to(CacheMode& cache) const {
    const auto& name = as<std::string>("cold or warm");
    cache = name == get_name(CacheMode::cold) ? CacheMode::cold : CacheMode::warm;
    if (name != get_name(cache)) reject("cold or warm");
  }

  void to(Equivalence& equivalence) const {
    const auto& name = as<std::string>("proved, tested or none");
    equivalence = name == get_name(Equivalence::proved)   ? Equivalence::proved
                  : name == get_name(Equivalence::tested) ? Equivalence::tested
                                                          : Equivalence::none;
    if (name != get_name(equivalence)) reject("proved, tested or none");
  }

  void to(std::vector<std::string>& texts) const {
    texts.clear();
    for (const Value& item : as<Value::List>("a list of strings"))
      texts.push_back(Field(key_, item).as<std::string>("a list of strings"));
  }

  void to_compute_capability(DeviceLimits& limits) const {
    const std::string_view text = as<std::string>("a string");
    const auto parse_part = [](std::string_view digits, int& number) {
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
      return error == std::errc() && end == digits.end() && number >= 0 && number < 1000;
    };
    const std::size_t dot = text.find('.');
    if (dot == text.npos || !parse_part(text.substr(0, dot), limits.major) ||
        !parse_part(text.substr(dot + 1), limits.minor))
      reject("a version such as 9.0");
  }

 private:
  template <typename T>
  const T& as(std::string_view expected) const {
    const T* held = std::get_if<T>(&value_.data);
    if (!held) reject(expected);
    return *held;
  }

  [[noreturn]] void reject(std::string_view expected) const {
    throw InputError("'{}' must be {}, not '{:.40}'.", key_, expected, to_text(value_));
  }

  std::string_view key_;
  const Value& value_;
};

template <typename Target>
using Setters = std::unordered_map<std::string_view, void (*)(Target&, Field)>;

/// Returns false if `key` is not in `setters`. A null `value` leaves `target` unchanged.
template <typename Target>
bool set(const Setters<Target>& setters, Target& target, std::string_view key, const Value& value) {
  const auto setter = setters.find(key);
  if (setter == setters.end()) return false;
  const auto* real = std::get_if<double>(&value.data);
  if (!real || !std::isnan(*real)) setter->second(target, {key, value});
  return true;
}

/// Removes `prefix` from `key`, if present.
bool enter(std::string_view& key, std::string_view prefix) {
  if (!key.starts_with(prefix)) return false;
  key.remove_prefix(prefix.size());
  return true;
}

template <typename T>
T& made(std::optional<T>& optional) {
  if (!optional) optional.emplace();
  return *optional;
}

const Setters<Report> report_setters{
    {"error.message", [](Report& r, Field f) { f.to(r.error); }},
    {"shard.index", [](Report& r, Field f) { f.to(made(r.shard).index); }},
    {"shard.count", [](Report& r, Field f) { f.to(made(r.shard).count, 1); }},
    {"shard.jobs", [](Report& r, Field f) { f.to(made(r.shard).jobs); }},
    {"shard.sweep", [](Report& r, Field f) { f.to(made(r.shard).sweep); }},
};

const Setters<DeviceLimits> limit_setters{
    {"sm_count", [](DeviceLimits& l, Field f) { f.to(l.sm_count, 0, max_units); }},
    {"warp_size", [](DeviceLimits& l, Field f) { f.to(l.warp_size, 1, max_units); }},
    {"max_threads_per_block", [](DeviceLimits& l, Field f) { f.to(l.max_threads_per_block); }},
    {"max_threads_per_sm", [](DeviceLimits& l, Field f) { f.to(l.max_threads_per_sm); }},
    {"registers_per_block", [](DeviceLimits& l, Field f) { f.to(l.registers_per_block); }},
    {"registers_per_sm", [](DeviceLimits& l, Field f) { f.to(l.registers_per_sm); }},
    {"max_block", [](DeviceLimits& l, Field f) { f.to(l.max_block); }},
    {"max_grid", [](DeviceLimits& l, Field f) { f.to(l.max_grid); }},
    {"max_static_shared_bytes", [](DeviceLimits& l, Field f) { f.to(l.max_static_shared_bytes); }},
    {"max_shared_bytes_per_block",
     [](DeviceLimits& l, Field f) { f.to(l.max_shared_bytes_per_block); }},
    {"shared_bytes_per_sm", [](DeviceLimits& l, Field f) { f.to(l.shared_bytes_per_sm); }},
    {"reserved_shared_bytes", [](DeviceLimits& l, Field f) { f.to(l.reserved_shared_bytes); }},
    {"max_cluster_blocks", [](DeviceLimits& l, Field f) { f.to(l.max_cluster_blocks); }},
};

/// A report of cutune 0.1.0 has no `failure_kind`, which is then inferred from the message.
void read_failure(Result& result, Field field) {
  field.to(result.failure);
  if (result.failure_kind || result.failure.empty()) return;
  const bool has_no_valid_trial =
      result.failure.starts_with("no configuration ") || result.failure.starts_with("none of ");
  result.failure_kind = has_no_valid_trial ? FailureKind::no_valid_trial : FailureKind::fault;
}

void read_failure_kind(Result& result, Field field) {
  std::string name;
  field.to(name);
  result.failure_kind = name == get_name(FailureKind::no_valid_trial) ? FailureKind::no_valid_trial
                                                                      : FailureKind::fault;
}

const Setters<DeviceInfo> device_setters{
    {"name", [](DeviceInfo& d, Field f) { f.to(d.name); }},
    {"compute_capability", [](DeviceInfo& d, Field f) { f.to_compute_capability(d.limits); }},
    {"index", [](DeviceInfo& d, Field f) { f.to(d.index); }},
    {"uuid", [](DeviceInfo& d, Field f) { f.to(d.uuid); }},
    {"driver", [](DeviceInfo& d, Field f) { f.to(d.driver); }},
    {"driver_cuda", [](DeviceInfo& d, Field f) { f.to(d.driver_cuda); }},
    {"memory_bytes", [](DeviceInfo& d, Field f) { f.to(d.memory_bytes); }},
    {"l2_bytes", [](DeviceInfo& d, Field f) { f.to(d.l2_bytes); }},
    {"clock_mhz", [](DeviceInfo& d, Field f) { f.to(d.clock_mhz); }},
    {"peak_gb_per_s", [](DeviceInfo& d, Field f) { f.to(d.peak_gb_per_s); }},
};

const Setters<Result> result_setters{
    {"kernel", [](Result& r, Field f) { f.to(r.kernel); }},
    {"entry", [](Result& r, Field f) { f.to(r.entry); }},
    {"source", [](Result& r, Field f) { f.to(r.source); }},
    {"source_hash", [](Result& r, Field f) { f.to(r.source_hash); }},
    {"toolkit", [](Result& r, Field f) { f.to(r.toolkit); }},
    {"flags.[]", [](Result& r, Field f) { f.to(r.flags.emplace_back()); }},
    {"seed", [](Result& r, Field f) { f.to(r.seed); }},
    {"strategy", [](Result& r, Field f) { f.to(r.strategy); }},
    {"whole_space", [](Result& r, Field f) { f.to(r.is_exhaustive); }},
    {"verification", [](Result& r, Field f) { f.to(r.verification); }},
    {"cache", [](Result& r, Field f) { f.to(r.cache); }},
    {"seconds", [](Result& r, Field f) { f.to(r.seconds); }},
    {"interrupted", [](Result& r, Field f) { f.to(r.interrupted); }},
    {"failure", read_failure},
    {"failure_kind", read_failure_kind},
    {"clock_mhz.lowest", [](Result& r, Field f) { f.to(made(r.clock).lowest_mhz); }},
    {"clock_mhz.highest", [](Result& r, Field f) { f.to(made(r.clock).highest_mhz); }},
    {"assumptions.[]", [](Result& r, Field f) { f.to(r.assumptions.emplace_back()); }},
    {"warnings.[].kind", [](Result& r, Field f) { f.to(r.warnings.back().kind); }},
    {"warnings.[].message", [](Result& r, Field f) { f.to(r.warnings.back().message); }},
    {"findings.[].kind", [](Result& r, Field f) { f.to(r.findings.back().kind); }},
    {"findings.[].seen", [](Result& r, Field f) { f.to(r.findings.back().seen); }},
    {"findings.[].limit", [](Result& r, Field f) { f.to(r.findings.back().limit); }},
    {"findings.[].message", [](Result& r, Field f) { f.to(r.findings.back().message); }},
};

const Setters<CapturedKernelStats> use_setters{
    {"kernel", [](CapturedKernelStats& u, Field f) { f.to(u.kernel); }},
    {"symbol", [](CapturedKernelStats& u, Field f) { f.to(u.symbol); }},
    {"launches", [](CapturedKernelStats& u, Field f) { f.to(u.launches); }},
    {"gpu_time_us", [](CapturedKernelStats& u, Field f) { f.to(u.gpu_us); }},
    {"share_of_gpu_time", [](CapturedKernelStats& u, Field f) { f.to(u.share); }},
    {"block", [](CapturedKernelStats& u, Field f) { f.to(u.block); }},
    {"grid", [](CapturedKernelStats& u, Field f) { f.to(u.grid); }},
    {"reason", [](CapturedKernelStats& u, Field f) { f.to(u.reason); }},
};

const Setters<LaunchGroup> launch_group_setters{
    {"block", [](LaunchGroup& g, Field f) { f.to(g.block); }},
    {"grid", [](LaunchGroup& g, Field f) { f.to(g.grid); }},
    {"arguments", [](LaunchGroup& g, Field f) { f.to(g.arguments); }},
    {"launches", [](LaunchGroup& g, Field f) { f.to(g.launch_count); }},
};

const Setters<SizeRules> size_rule_setters{
    {"constraints", [](SizeRules& s, Field f) { f.to(s.constraints); }},
    {"block", [](SizeRules& s, Field f) { f.to(s.block); }},
    {"shared_bytes", [](SizeRules& s, Field f) { f.to(s.shared_bytes); }},
};

const Setters<SanitizerRun> sanitizer_setters{
    {"outcome", [](SanitizerRun& s, Field f) { f.to(s.outcome); }},
    {"output", [](SanitizerRun& s, Field f) { f.to(s.output); }},
};

const Setters<Trial> trial_setters{
    {"block", [](Trial& t, Field f) { f.to(t.shape.block); }},
    {"grid", [](Trial& t, Field f) { f.to(t.shape.grid); }},
    {"cluster", [](Trial& t, Field f) { f.to(t.shape.cluster); }},
    {"carveout", [](Trial& t, Field f) { f.to(t.shape.carveout); }},
    {"status", [](Trial& t, Field f) { f.to(t.status); }},
    {"reason", [](Trial& t, Field f) { f.to(t.reason); }},
    {"size_limit", [](Trial& t, Field f) { f.to(t.size_limit); }},
    {"equivalence", [](Trial& t, Field f) { f.to(t.equivalence); }},
    {"unverified", [](Trial& t, Field f) { f.to(t.unverified_reason); }},
    {"compiler", [](Trial& t, Field f) { f.to(t.compiler); }},
    {"registers", [](Trial& t, Field f) { f.to(made(t.resources).registers); }},
    {"spill_bytes.stores", [](Trial& t, Field f) { f.to(made(t.resources).spill_store_bytes); }},
    {"spill_bytes.loads", [](Trial& t, Field f) { f.to(made(t.resources).spill_load_bytes); }},
    {"grid_counts_clusters_of",
     [](Trial& t, Field f) {
       f.to(made(t.resources).required_cluster);
       t.resources->grid_counts_clusters = true;
     }},
    {"stack_bytes", [](Trial& t, Field f) { f.to(made(t.resources).stack_bytes); }},
    {"shared_bytes.static", [](Trial& t, Field f) { f.to(made(t.resources).static_shared_bytes); }},
    {"shared_bytes.dynamic", [](Trial& t, Field f) { f.to(t.shape.shared_bytes, INT64_MIN); }},
    {"blocks_per_sm",
     [](Trial& t, Field f) { f.to(made(t.occupancy).blocks_per_sm, 0, max_units); }},
    {"occupancy_limited_by.[]",
     [](Trial& t, Field f) { f.to(made(t.occupancy).limited_by.emplace_back()); }},
    {"time_us.median", [](Trial& t, Field f) { f.to(made(t.timing).microseconds.value); }},
    {"time_us.low", [](Trial& t, Field f) { f.to(made(t.timing).microseconds.low); }},
    {"time_us.high", [](Trial& t, Field f) { f.to(made(t.timing).microseconds.high); }},
    {"time_us.samples", [](Trial& t, Field f) { f.to(made(t.timing).samples); }},
    {"timing_method", [](Trial& t, Field f) { f.to(made(t.timing).method); }},
    {"finalist", [](Trial& t, Field f) { f.to(made(t.timing).is_confirmed); }},
    {"bytes", [](Trial& t, Field f) { f.to(t.bytes); }},
    {"flops", [](Trial& t, Field f) { f.to(t.flops); }},
    {"run.kernels", [](Trial& t, Field f) { f.to(made(t.profile).kernels); }},
    {"run.streams", [](Trial& t, Field f) { f.to(made(t.profile).streams); }},
    {"run.most_concurrent", [](Trial& t, Field f) { f.to(made(t.profile).max_concurrent_count); }},
    {"run.longest_launch_us", [](Trial& t, Field f) { f.to(made(t.profile).longest_launch_us); }},
    {"run.host_enqueue_us", [](Trial& t, Field f) { f.to(made(t.profile).enqueue_us); }},
    {"resumed", [](Trial& t, Field f) { f.to(t.resumed); }},
    {"tried_after_s", [](Trial& t, Field f) { f.to(t.seconds); }},
};

void set_sanitizer_field(std::vector<SanitizerRun>& runs, std::string_view key,
                         const Value& value) {
  const std::string_view tool = key.substr(0, key.rfind('.'));
  if (tool == key) return;
  if (runs.empty() || runs.back().tool != tool) runs.push_back({std::string(tool)});
  set(sanitizer_setters, runs.back(), key.substr(tool.size() + 1), value);
}

void set_size_rule_field(SizeRules& rules, std::string_view key, const Value& value) {
  if (enter(key, "multiples.")) {
    std::int64_t multiple = 0;
    Field(fmt::format("multiples.{:.40}", key), value).to(multiple, 1);
    rules.multiples.emplace(key, Value{multiple});
  } else if (set(size_rule_setters, rules, key, value) && rules.block.size() > block_names.size()) {
    throw InputError("The 'block' of 'size_rules' must have at most 3 expressions, not {}.",
                     rules.block.size());
  }
}

bool holds_at_most(const Dim3& size, double most) {
  double product = 1;
  for (const std::int64_t axis : size) product *= axis > 0 ? static_cast<double>(axis) : HUGE_VAL;
  return product <= most;
}

}  // namespace

void set_report_field(Report& report, std::string_view key, const Value& value) {
  set(report_setters, report, key, value);
}

void set_use_field(CapturedKernelStats& use, std::string_view key, const Value& value) {
  set(use_setters, use, key, value);
}

void set_result_field(Result& result, std::string_view key, const Value& value) {
  if (set(result_setters, result, key, value)) {
    result.timed |= key == "cache";
  } else if (enter(key, "variables.")) {
    result.variables.emplace(key, value);
  } else if (enter(key, "also_verified_at.")) {
    made(result.second_size_variables).emplace(key, value);
  } else if (enter(key, "device.limits.")) {
    set(limit_setters, result.device.limits, key, value);
  } else if (enter(key, "device.")) {
    set(device_setters, result.device, key, value);
  } else if (enter(key, "captured.")) {
    set_use_field(made(result.captured), key, value);
  } else if (enter(key, "holds_for.[].")) {
    set(launch_group_setters, result.holds_for.back(), key, value);
  } else if (enter(key, "size_rules.")) {
    set_size_rule_field(made(result.size_rules), key, value);
  } else if (enter(key, "sanitizer.")) {
    set_sanitizer_field(result.sanitizer, key, value);
  }
}

void set_trial_field(ListedTrial& listed, std::string_view key, const Value& value) {
  if (enter(key, "parameters.")) {
    listed.trial.parameters.emplace(key, value);
  } else if (enter(key, "same_as.")) {
    listed.same_as.emplace(key, value);
  } else if (enter(key, "verified_range.min.")) {
    made(listed.trial.verified_range).min.emplace(key, value);
  } else if (enter(key, "verified_range.max.")) {
    made(listed.trial.verified_range).max.emplace(key, value);
  } else if (set(trial_setters, listed.trial, key, value)) {
    listed.has_status |= key == "status";
  }
}

void check_trial(const ListedTrial& listed) {
  const Trial& trial = listed.trial;
  if (!listed.has_status) throw InputError("A trial has no 'status'.");
  if (trial.status == Status::ok && !trial.timing)
    throw InputError("A trial is ok, but has no 'time_us'.");
  if (trial.timing) {
    const auto [median, low, high] = trial.timing->microseconds;
    if (!(0 < low && low <= median && median <= high))
      throw InputError("A trial's 'time_us' must have 0 < low <= median <= high.");
  }
  const bool counts_clusters = trial.resources && trial.resources->grid_counts_clusters;
  constexpr double max_cluster_width = 1024;
  constexpr double max_blocks = 0x1.ffffp62;
  const bool blocks_fit =
      counts_clusters ? holds_at_most(trial.resources->required_cluster, max_cluster_width) &&
                            holds_at_most(trial.shape.grid, max_blocks / max_cluster_width)
                      : holds_at_most(trial.shape.grid, max_blocks);
  if (trial.occupancy && !(holds_at_most(trial.shape.block, 0x1p31) && blocks_fit)) {
    throw InputError("A trial has an occupancy, but no GPU could launch its block or grid.");
  }
}

}  // namespace cutune
