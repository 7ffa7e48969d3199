#include "device/worker/protocol.h"

#include <nlohmann/json.hpp>

#include "core/value_json.h"

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& into, const std::optional<T>& value) {
    if (value) into = *value;
  }
  static void from_json(const json& from, std::optional<T>& value) {
    if (!from.is_null()) value = from.get<T>();
  }
};

#define CUTUNE_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE

namespace cutune {

CUTUNE_FIELDS(DeviceLimits, major, minor, sm_count, warp_size, max_threads_per_block,
              max_threads_per_sm, registers_per_block, registers_per_sm, max_block, max_grid,
              max_static_shared_bytes, max_shared_bytes_per_block, shared_bytes_per_sm,
              reserved_shared_bytes, max_cluster_blocks)
CUTUNE_FIELDS(DeviceInfo, index, name, uuid, driver, driver_cuda, memory_bytes, l2_bytes, clock_mhz,
              peak_gb_per_s, has_watchdog, limits)

CUTUNE_FIELDS(Fill, kind, numbers, text, origin)
CUTUNE_FIELDS(Field, name, offset, scalar)
CUTUNE_FIELDS(Tolerance, relative, absolute)
CUTUNE_FIELDS(TextureSampling, linear_filter, normalized_coordinates, normalized_values, address)
CUTUNE_FIELDS(Texture, size, sampling)
CUTUNE_FIELDS(Buffer, name, element_size, fields, count, is_const, is_symbol, texture, fill,
              expected, comparison, tolerance, captured_at, holds_pointers)
CUTUNE_FIELDS(Problem, buffers, scope, seed, cache, plugin)

CUTUNE_FIELDS(CompiledKernel, cubin, symbol, code_hash, symbols, globals)
CUTUNE_FIELDS(LaunchShape, block, grid, cluster, shared_bytes, carveout)
CUTUNE_FIELDS(BufferSlot, offset, buffer)
CUTUNE_FIELDS(Argument, bytes, slots)
CUTUNE_FIELDS(Launch, code_hash, shape, arguments, counts, parameters)

CUTUNE_FIELDS(ReferenceOutput, microseconds, changed_a_buffer, only_nans, reach, has_long_sum,
              changed_numbers, follows_all_input)
CUTUNE_FIELDS(KernelResources, registers, static_shared_bytes, stack_bytes)
CUTUNE_FIELDS(MainKernel, shape, resources)
CUTUNE_FIELDS(RunProfile, kernels, streams, max_concurrent_count, longest_launch_us, enqueue_us)
CUTUNE_FIELDS(CheckedLaunch, microseconds, blocks_per_sm, main_kernel, profile, samples)
CUTUNE_FIELDS(SampleSize, launches, rough)
CUTUNE_FIELDS(Sample, microseconds, method, enqueue_us)
CUTUNE_FIELDS(ClockReading, mhz, preempted_fraction)

namespace device {
CUTUNE_FIELDS(InstrumentedCode, code_hash, site_targets, coverage_point_count, variables,
              shared_granule_bytes, global_granule_bytes, has_data_dependent_addresses, has_fences,
              uses_heap)
CUTUNE_FIELDS(LaunchUnderTest, launch, instrumented, changes_arithmetic)
CUTUNE_FIELDS(EquivalenceRequest, baseline, candidates, depth, forbids_extra_accesses,
              compared_integers, compared_floats)
CUTUNE_FIELDS(TestOutcome, fault, coverage)
CUTUNE_FIELDS(EquivalenceReply, baseline, candidates, has_constant_output)
}  // namespace device

CUTUNE_FIELDS(Request, call, device, problem, kernel, launch, code_hash, size, timeout,
              microseconds, equivalence)
CUTUNE_FIELDS(Reply, status, error, reason, devices, reference, checked, sample, clock, equivalence)

namespace {

std::string to_cbor(const nlohmann::json& json) {
  std::string message;
  nlohmann::json::to_cbor(json, message);
  return message;
}

}  // namespace

std::string encode(const Request& request) { return to_cbor(request); }
std::string encode(const Reply& reply) { return to_cbor(reply); }

Request decode_request(const std::string& message) { return nlohmann::json::from_cbor(message); }

Reply decode_reply(const std::string& message) {
  // A native plugin runs in the worker, and can corrupt its memory.
  Reply damaged{.status = Status::crashed, .reason = "the GPU worker sent a damaged message"};
  try {
    Reply reply = nlohmann::json::from_cbor(message);
    if (reply.status >= Status::ok && reply.status <= Status::timeout) return reply;
  } catch (const nlohmann::json::exception&) {
    return damaged;
  }
  return damaged;
}

}  // namespace cutune
