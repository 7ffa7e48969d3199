// The commands, each in a file of its own, and the flags that they take.
#pragma once

#include <optional>
#include <string>

#include "formats/capture_index.h"
#include "job/input/load.h"
#include "support/error.h"
#include "tuning/tuning_session.h"

namespace cutune::cli {

struct Options {
  bool json = false;
  bool all_rows = false;
  std::string output;
  JobRequest job;
  TuningOptions tuning;
  CompilerOptions compiler;
  std::optional<CacheMode> cache;
  std::string devices;
  std::optional<Shard> shard;
  std::string journal;
  bool resume = false;

  std::string architecture = "sm_90";
  int sm_count = 0;
  std::string results;
  std::string warm_start;
  std::uint64_t seeds = 1;
  std::size_t batch = 1;
  std::vector<std::string> inputs;
  std::string format;
  std::optional<std::size_t> only_result;
  std::optional<std::string> max_slowdown;
  std::string shell;

  std::vector<std::string> program;
  capture::Settings capture;

  /// Returns the limits that --arch and --sm-count specify.
  DeviceLimits target_limits() const {
    DeviceLimits limits = get_architecture_limits(architecture);
    limits.sm_count = sm_count;
    return limits;
  }
};

struct Invocation {
  ExitCode (*command)(const Options&) = nullptr;  ///< Null if help or the version was printed.
  Options options;
};

ExitCode run_tune(const Options& options);
ExitCode run_capture(const Options& options);
ExitCode run_merge(const Options& options);
ExitCode run_analyze(const Options& options);
ExitCode run_space(const Options& options);
ExitCode run_init(const Options& options);
ExitCode run_replay(const Options& options);
ExitCode run_report(const Options& options);
ExitCode run_compare(const Options& options);
ExitCode run_list(const Options& options);
ExitCode run_devices(const Options& options);
ExitCode run_doctor(const Options& options);
ExitCode run_completions(const Options& options);
ExitCode run_man(const Options& options);

}  // namespace cutune::cli
