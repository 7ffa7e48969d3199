// Checks that a captured launch can distinguish correct from incorrect launches. Each message
// starts with "cannot verify".
#pragma once

#include <optional>
#include <string>

#include "device/worker/supervisor.h"

namespace cutune {

/// Formats the error for a replay that failed with `status`.
std::string format_replay_error(const std::string& kernel, Status status,
                                const std::string& reason);

/// Returns an error message if a launch that skipped work would leave the same memory. `captured`
/// is the supervisor's reference, and produced `output`.
std::optional<std::string> check_replay_is_verifiable(const std::string& kernel,
                                                      const Runnable& captured,
                                                      const ReferenceOutput& output,
                                                      Supervisor& supervisor);

}  // namespace cutune
