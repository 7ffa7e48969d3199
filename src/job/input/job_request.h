// The flags that select and modify a job.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/job.h"

namespace cutune {

/// The flags as they were typed. An assignment is "NAME=VALUE".
struct JobRequest {
  std::string kernel;
  std::string entry;
  std::string source;  ///< Of a captured kernel.
  std::string reference;
  std::string threads;
  std::string grid;
  std::string block;
  std::string shared_bytes;
  std::string bytes;
  std::string flops;
  std::string compile_commands;
  std::vector<std::string> variables;
  std::vector<std::string> parameters;
  std::vector<std::string> constraints;
  std::vector<std::string> baseline;
  std::vector<std::string> amounts;
  std::vector<std::string> fills;
  std::vector<std::string> comparisons;
  std::vector<std::string> types;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::vector<std::string> flags;

  bool has_flags_for_compiling() const;

  /// Returns all settings that affect the job's launches, excluding paths.
  std::string settings_text() const;
};

struct NamedValues {
  std::string name;
  std::vector<std::string> values;
  std::string origin;

  std::string get_integer() const;
};

/// "n=1,2" is one assignment of two values, and "w=1,h=2" is two assignments.
std::vector<NamedValues> parse_assignments(const std::vector<std::string>& typed,
                                           std::string_view flag);

/// Applies all flags except `--set`, which may produce several jobs. Throws InputError.
void apply(const JobRequest& request, Job& job);

}  // namespace cutune
