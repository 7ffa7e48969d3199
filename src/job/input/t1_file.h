// T1, the job format that Kernel Tuner and KTT share, in both their dialects.
#pragma once

#include "job/input/json_node.h"

namespace cutune {

bool is_t1(const JsonNode& root);

/// An error outside the configuration space goes into `Job::unsupported_reason`, so the space can
/// be counted.
Job job_from_t1(const JsonNode& root);

}  // namespace cutune
