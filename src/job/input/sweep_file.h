// A sweep file lists several kernels, each with its sizes. docs/sweeps.md describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/input/load.h"

namespace cutune {

struct Sweep {
  KernelFile file;
  std::vector<JobRequest> requests;
  std::string devices;  ///< In `--device` syntax; empty if the file specifies none.
  std::optional<CacheMode> cache;

  /// `request` is one of `requests`. Throws InputError.
  std::vector<Job> make_jobs(const JobRequest& request) const;
};

/// Returns the requests of the sweep file that `--kernel` names, each with the flags added. Any
/// other input is a sweep of one. Throws InputError.
Sweep read_sweep(const JobRequest& flags);

}  // namespace cutune
