// The protocol between cutune and its GPU worker: CBOR messages over an os::Channel.
//
// The worker answers each request once, in order, so several can be in flight, and the first
// unanswered request is the one that crashed the worker. Both ends come from one build.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/api/device.h"
#include "support/error.h"

namespace cutune {

/// A call of the Device method of that name. Fields that the call does not take stay empty.
struct Request {
  enum class Call {
    list,
    open,
    prepare,
    unload,
    set_reference,
    probe_capture,
    add_integer_input_reference,
    check,
    run_once,
    sample,
    read_clock,
    load,
    test_equivalence,
  };
  Call call = Call::list;
  int device = 0;
  std::optional<Problem> problem;
  std::optional<CompiledKernel> kernel;  ///< Loaded before the call.
  std::optional<Launch> launch;
  std::string code_hash;
  SampleSize size;
  double timeout = 0;
  double microseconds = 0;
  std::optional<device::EquivalenceRequest> equivalence;
};

struct Reply {
  Status status = Status::ok;          ///< The launch's status.
  ExitCode error = ExitCode::success;  ///< Any other value ends the command.
  std::string reason;
  std::vector<DeviceInfo> devices;
  std::optional<ReferenceOutput> reference;
  std::optional<CheckedLaunch> checked;
  std::optional<Sample> sample;
  std::optional<ClockReading> clock;
  std::optional<device::EquivalenceReply> equivalence;
  /// A user, a job scheduler or the OOM killer terminated the worker, so the request is not at
  /// fault. Only the supervisor sets this field.
  bool is_external_termination = false;
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(const std::string& message);
Reply decode_reply(const std::string& message);

}  // namespace cutune
