// Outputs a command's results: tables incrementally, then the JSON, the -o file and the exit code.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "tools/cli/commands.h"
#include "tools/cli/formats.h"

namespace cutune::cli {

/// Thread-safe.
class Reporter {
 public:
  /// Throws InputError if the format of the -o file could lose the results.
  explicit Reporter(const Options& options);

  /// Stores the result of `make_result` at index `place` of the report. A failure affects only that
  /// result. Returns false if the caller should stop.
  bool add(std::size_t place, const std::function<Result()>& make_result);

  void add_not_replayed(const std::vector<CapturedKernelStats>& kernels);

  /// Records a failure that has no result. Unlike `add`, not thread-safe.
  void note(const Error& failure);

  /// Throws the first failure if there is no result at all.
  ExitCode finish(const std::optional<Shard>& shard = std::nullopt);

 private:
  const Options& options_;
  const Format& file_format_;
  std::mutex mutex_;
  std::map<std::size_t, Result> results_;
  std::vector<CapturedKernelStats> not_replayed_;
  std::optional<Error> failure_;
};

}  // namespace cutune::cli
