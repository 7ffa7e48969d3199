#pragma once

#include "core/result.h"
#include "device/worker/supervisor.h"

namespace cutune {

/// Runs the best launch under compute-sanitizer's memcheck and racecheck, each in a worker of its
/// own. If either finds an error, the result has a failure in place of its best.
void sanitize(const Runnable& best, const Problem& problem, Result& result);

}  // namespace cutune
