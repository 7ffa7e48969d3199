// A job for each kernel of a capture.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/scan/source.h"
#include "job/job.h"

namespace cutune {

/// Returns one job per recorded kernel, with the program's launch. Throws InputError.
std::vector<Job> jobs_from_capture(const std::filesystem::path& index);

/// Whether the job's user-specified entry names its captured kernel. True if there is no entry.
bool entry_names_its_kernel(const Job& job);

/// With no source, allows only the blocks that give the same thread count on each axis. Throws
/// InputError for a parameter that requires a source.
void restrict_to_binary_launches(Job& job);

/// Takes the entry, the arguments' names and the variables from `source`. Returns false if `source`
/// does not declare the kernel.
bool attach_source(Job& job, const Source& source);

/// Returns the kernels that have no recording, with the reasons.
std::vector<CapturedKernelStats> list_not_replayed(const std::filesystem::path& index);

}  // namespace cutune
