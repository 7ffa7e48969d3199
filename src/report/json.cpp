#include "report/json.h"

#include <algorithm>
#include <cmath>

#include "core/evidence.h"
#include "core/rates.h"
#include "formats/imported_results.h"
#include "formats/recorded_run.h"
#include "report/json_writer.h"
#include "report/ranking.h"

namespace cutune {
namespace {

using Layout = JsonWriter::Layout;

/// Ranks, rates and ratios come from the rounded figures, so that a report that is read and written
/// again stays the same.
Result with_rounded_figures(Result result) {
  constexpr double min_time = 1e-4;
  result.device.peak_gb_per_s = rounded(result.device.peak_gb_per_s);
  for (Trial& trial : result.trials) {
    trial.seconds = rounded(trial.seconds);
    if (!trial.timing) continue;
    auto& [median, low, high] = trial.timing->microseconds;
    for (double* time : {&median, &low, &high}) *time = std::max(rounded(*time), min_time);
  }
  return result;
}

void write_limits(JsonWriter& json, const DeviceLimits& limits) {
  for (const auto& [name, limit] : limit_names(limits)) {
    if (name != "compute_capability" && (name != "sm_count" || limits.sm_count > 0))
      json.member(name, limit);
  }
  json.member("max_block", limits.max_block);
  json.member("max_grid", limits.max_grid);
  json.member("reserved_shared_bytes", limits.reserved_shared_bytes);
}

void write_device(JsonWriter& json, const DeviceInfo& device) {
  json.member("name", device.name);
  if (device.limits.major == 0) return json.key("compute_capability").null();
  json.member("compute_capability", device.limits.compute_capability());
  if (!device.uuid.empty()) {
    json.member("index", device.index);
    json.member("uuid", device.uuid);
    json.member("driver", device.driver);
    json.member("driver_cuda", device.driver_cuda);
    json.member("memory_bytes", device.memory_bytes);
    json.member("l2_bytes", device.l2_bytes);
    json.member("clock_mhz", device.clock_mhz);
    json.member("peak_gb_per_s", rounded(device.peak_gb_per_s));
    json.member("peak_gflop_per_s", rounded(device.peak_gflop_per_s()));
  }
  json.key("limits").object([&] { write_limits(json, device.limits); });
}

void write_resources(JsonWriter& json, const Trial& trial) {
  const auto& resources = trial.resources;
  if (!resources) return json.key("registers").null();
  json.member("registers", resources->registers);
  // Only the compiler knows spills from a stack, and a native plugin is compiled elsewhere.
  if (!trial.compiler.empty()) {
    json.member("compiler", trial.compiler);
    json.key("spill_bytes").object([&] {
      json.member("stores", resources->spill_store_bytes);
      json.member("loads", resources->spill_load_bytes);
    });
  }
  if (resources->grid_counts_clusters)
    json.member("grid_counts_clusters_of", resources->required_cluster);
  json.member("stack_bytes", resources->stack_bytes);
  json.key("shared_bytes").object([&] {
    json.member("static", resources->static_shared_bytes);
    json.member("dynamic", trial.shape.shared_bytes);
  });
}

void write_occupancy(JsonWriter& json, const Trial& trial, const DeviceLimits& limits) {
  if (!trial.occupancy)
    return json.member("occupancy", trial.resources ? std::optional(0) : std::nullopt);
  const auto& [blocks_per_sm, limited_by] = *trial.occupancy;
  json.member("occupancy", compute_occupancy_fraction(trial.shape, blocks_per_sm, limits));
  json.member("blocks_per_sm", blocks_per_sm);
  json.member("occupancy_limited_by", limited_by);
  if (limits.sm_count > 0 && blocks_per_sm > 0)
    json.member("waves", rounded(compute_waves(get_block_counts(trial), blocks_per_sm, limits)));
}

void write_timing(JsonWriter& json, const Trial& trial, const DeviceInfo& device) {
  const Timing& timing = *trial.timing;
  json.key("time_us").object([&] {
    json.member("median", timing.microseconds.value);
    json.member("low", timing.microseconds.low);
    json.member("high", timing.microseconds.high);
    json.member("samples", timing.samples);
  });
  json.member("timing_method", timing.method);
  json.member("finalist", timing.is_confirmed);
  if (const auto bandwidth = compute_bandwidth(trial, device)) {
    json.member("gb_per_s", rounded(bandwidth->billions_per_second));
    json.member("share_of_peak_bandwidth", rounded(bandwidth->fraction_of_peak));
  }
  if (const auto arithmetic = compute_arithmetic_rate(trial, device)) {
    json.member("gflop_per_s", rounded(arithmetic->billions_per_second));
    json.member("share_of_peak_flops", rounded(arithmetic->fraction_of_peak));
  }
}

void write_profile(JsonWriter& json, const RunProfile& profile) {
  json.member("kernels", profile.kernels);
  json.member("streams", profile.streams);
  json.member("most_concurrent", profile.max_concurrent_count);
  json.member("longest_launch_us", rounded(profile.longest_launch_us));
  json.member("host_enqueue_us", rounded(profile.enqueue_us));
}

void write_evidence(JsonWriter& json, const Trial& trial) {
  if (trial.equivalence != Equivalence::none)
    json.member("equivalence", get_name(trial.equivalence));
  if (!trial.unverified_reason.empty()) json.member("unverified", trial.unverified_reason);
  if (const auto& range = trial.verified_range; range && !range->min.empty()) {
    json.key("verified_range").object([&] {
      json.member("min", range->min);
      json.member("max", range->max);
    });
  }
}

void write_trial_members(JsonWriter& json, const Result& result, const Trial& trial) {
  json.key("parameters").object([&] {
    for (const std::string& name : result.parameter_names)
      json.member(name, trial.parameters.at(name));
  });
  const bool has_shape = !is_imported(result);
  json.member("block", has_shape ? std::optional(trial.shape.block) : std::nullopt);
  json.member("grid", has_shape ? std::optional(trial.shape.grid) : std::nullopt);
  if (trial.shape.cluster != Dim3{1, 1, 1}) json.member("cluster", trial.shape.cluster);
  if (trial.shape.carveout >= 0) json.member("carveout", trial.shape.carveout);
  json.member("status", get_name(trial.status));
  if (!trial.reason.empty()) json.member("reason", trial.reason);
  if (!trial.size_limit.empty()) json.member("size_limit", trial.size_limit);
  write_evidence(json, trial);
  if (trial.timing) write_timing(json, trial, result.device);
  if (trial.bytes > 0) json.member("bytes", trial.bytes);
  if (trial.flops > 0) json.member("flops", trial.flops);
  write_resources(json, trial);
  write_occupancy(json, trial, result.device.limits);
  if (trial.profile) json.key("run").object([&] { write_profile(json, *trial.profile); });
  if (trial.seconds > 0) json.member("tried_after_s", trial.seconds);
  if (trial.resumed) json.member("resumed", true);
  if (trial.same_as) json.member("same_as", result.trials[*trial.same_as].parameters);
}

void write_trial(JsonWriter& json, const Result& result, std::optional<std::size_t> index) {
  if (!index) return json.null();
  json.object([&] { write_trial_members(json, result, result.trials[*index]); }, Layout::one_line);
}

void write_verdict(JsonWriter& json, const Result& result) {
  const Trial& best = result.trials[*result.best];
  write_trial(json.key("best"), result, result.best);
  json.key("ties").array(result.ties, [&](std::size_t tie) { write_trial(json, result, tie); });
  if (is_imported(result)) return;
  if (records_equivalence(result)) json.member("equivalence", get_name(best.equivalence));
  json.member("keep_baseline", is_baseline_tied_with_best(result));
  if (result.baseline().timing) json.member("speedup", time_ratio(result.baseline(), best));
  if (result.occupancy_choice && result.trials[*result.occupancy_choice].timing) {
    json.member("occupancy_choice_slowdown",
                time_ratio(result.trials[*result.occupancy_choice], best));
  }
}

void write_remarks(JsonWriter& json, const Result& result) {
  json.member("assumptions", result.assumptions);
  json.key("warnings").array(result.warnings, [&](const Warning& warning) {
    json.object([&] {
      json.member("kind", warning.kind);
      json.member("message", warning.message);
    });
  });
  json.key("findings").array(result.findings, [&](const Finding& finding) {
    json.object([&] {
      json.member("kind", finding.kind);
      json.member("seen", rounded(finding.seen));
      json.member("limit", rounded(finding.limit));
      json.member("message", finding.message);
    });
  });
  if (result.sanitizer.empty()) return;
  json.key("sanitizer").object([&] {
    for (const auto& [tool, outcome, output] : result.sanitizer)
      json.member(tool, Scope{{"outcome", {outcome}}, {"output", {output}}});
  });
}

void write_use(JsonWriter& json, const CapturedKernelStats& use) {
  json.member("kernel", use.kernel);
  json.member("symbol", use.symbol);
  json.member("launches", use.launches);
  json.member("gpu_time_us", rounded(use.gpu_us));
  json.member("share_of_gpu_time", rounded(use.share));
  json.member("block", use.block);
  json.member("grid", use.grid);
  if (!use.reason.empty()) json.member("reason", use.reason);
}

void write_uses(JsonWriter& json, const std::vector<CapturedKernelStats>& uses) {
  json.array(uses,
             [&](const CapturedKernelStats& use) { json.object([&] { write_use(json, use); }); });
}

void write_launch_group(JsonWriter& json, const LaunchGroup& group) {
  json.member("block", group.block);
  json.member("grid", group.grid);
  json.member("arguments", group.arguments);
  json.member("launches", group.launch_count);
}

void write_size_rules(JsonWriter& json, const SizeRules& rules) {
  json.member("constraints", rules.constraints);
  if (!rules.block.empty()) json.member("block", rules.block);
  if (!rules.shared_bytes.empty()) json.member("shared_bytes", rules.shared_bytes);
  json.member("multiples", rules.multiples);
}

void write_result(JsonWriter& json, const Result& result) {
  json.member("kernel", result.kernel);
  json.member("entry", result.entry);
  json.member("variables", result.variables);
  json.key("device").object([&] { write_device(json, result.device); });
  json.member("source", result.source);
  json.member("source_hash", result.source_hash);
  json.member("toolkit", result.toolkit);
  json.member("flags", result.flags);
  json.member("seed", result.seed);
  json.member("strategy", result.strategy);
  json.member("whole_space", result.is_exhaustive);
  json.member("verification", result.verification);
  if (result.timed && !is_imported(result)) {
    json.member("cache", get_name(result.cache));
    json.member("seconds", rounded(result.seconds));
    json.member("interrupted", result.interrupted);
  }
  if (result.second_size_variables) json.member("also_verified_at", *result.second_size_variables);
  if (const auto& rules = result.size_rules)
    json.key("size_rules").object([&] { write_size_rules(json, *rules); });
  if (result.clock) {
    json.member("clock_mhz", Scope{{"lowest", {std::round(result.clock->lowest_mhz)}},
                                   {"highest", {std::round(result.clock->highest_mhz)}}});
  }
  if (result.captured) {
    json.key("captured").object([&] {
      write_use(json, *result.captured);
      json.member("saving_us", rounded(saving_us(result)));
    });
  }
  if (!result.holds_for.empty()) {
    json.key("holds_for").array(result.holds_for, [&](const LaunchGroup& group) {
      json.object([&] { write_launch_group(json, group); }, Layout::one_line);
    });
  }
  write_remarks(json, result);
  if (!result.failure.empty()) json.member("failure", result.failure);
  if (result.failure_kind) json.member("failure_kind", get_name(*result.failure_kind));
  if (result.best) write_verdict(json, result);
  write_trial(json.key("baseline"), result, 0);
  write_trial(json.key("occupancy_choice"), result, result.occupancy_choice);
  json.key("trials").array(rank_trials(result),
                           [&](std::size_t index) { write_trial(json, result, index); });
}

void write_error(JsonWriter& json, const std::string& message) {
  json.key("error").object([&] { json.member("message", message); });
}

}  // namespace

std::string report_json(const Report& report) {
  return json_document([&](JsonWriter& json) {
    json.member("format_version", report_format_version);
    json.member("cutune_version", CUTUNE_VERSION);
    if (!report.error.empty()) write_error(json, report.error);
    if (report.shard) {
      json.key("shard").object([&] {
        json.member("index", report.shard->index);
        json.member("count", report.shard->count);
        json.member("jobs", report.shard->jobs);
        json.member("sweep", report.shard->sweep);
      });
    }
    if (!report.not_replayed.empty()) write_uses(json.key("not_replayed"), report.not_replayed);
    json.key("results").array(report.results, [&](const Result& result) {
      json.object([&] { write_result(json, with_rounded_figures(result)); });
    });
  });
}

std::string error_json(const std::string& message) {
  return json_document([&](JsonWriter& json) { write_error(json, message); });
}

std::string devices_json(const std::vector<DeviceInfo>& devices) {
  return json_document([&](JsonWriter& json) {
    json.key("devices").array(devices, [&](const DeviceInfo& device) {
      json.object([&] { write_device(json, device); });
    });
  });
}

std::string kernels_json(const std::vector<CapturedKernelStats>& kernels) {
  return json_document([&](JsonWriter& json) { write_uses(json.key("kernels"), kernels); });
}

}  // namespace cutune
