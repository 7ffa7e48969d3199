// cutune's own job file. docs/job-files.md describes it, and configs/job.schema.json checks it.
#pragma once

#include "job/input/json_node.h"

namespace cutune {

constexpr int job_format_version = 1;

/// Rejects a file from a later version of cutune.
void check_format_version(const JsonNode& root);

Job job_from_json(const JsonNode& root);

/// The job that a native plugin declares.
Job job_from_library(const std::filesystem::path& library);

}  // namespace cutune
