#pragma once

#include <vector>

#include "core/type.h"
#include "job/job.h"

namespace cutune {

/// Returns one spec per kernel parameter, with the command-line overrides applied. Throws
/// InputError if the job's arguments do not match `parameters`.
std::vector<ArgumentSpec> match_arguments(const Job& job, const std::vector<Member>& parameters);

/// Returns the spec of each field of `record`, in declaration order. Throws InputError.
std::vector<ArgumentSpec> match_fields(const ArgumentSpec& spec, const Type& record);

}  // namespace cutune
