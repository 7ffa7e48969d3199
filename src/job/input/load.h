// Builds a Job from `--kernel` and the related flags.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/scan/source.h"
#include "job/input/job_request.h"
#include "job/input/json_node.h"
#include "job/input/plugins.h"
#include "job/job.h"

namespace cutune {

constexpr std::size_t max_sweep_job_count = 10'000;

/// Reads only the job file of `plugin`. Throws InputError.
std::string get_description(const Plugin& plugin);

/// The file that `--kernel` names.
struct KernelFile : Plugin {
  std::optional<JsonNode> json;  ///< Of a job, sweep or T1 file.
};

/// Throws InputError.
KernelFile open_kernel(const std::string& kernel);

/// Returns the job with the flags applied: one for each combination of the values in `--set` lists,
/// or for each kernel of a capture.
std::vector<Job> load_jobs(const JobRequest& request);
std::vector<Job> load_jobs(const JobRequest& request, const KernelFile& kernel);

/// Throws InputError if the job cannot be compiled.
Source read_source(const Job& job);

/// Reads the source of a sweep's jobs, and completes them with information from the source. Throws
/// InputError if `jobs` need a source and have none.
std::optional<Source> open_source(std::vector<Job>& jobs);

}  // namespace cutune
