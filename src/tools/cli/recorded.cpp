#include "tools/cli/recorded.h"

#include "tools/cli/output.h"

namespace cutune::cli {

RecordedRun read_one_result(const std::string& file) {
  std::vector<RecordedRun> runs = read_recorded(file);
  if (runs.size() > 1) {
    throw InputError(
        "{} has {} results, and a replay takes one. Pick it with: cutune report {} --result 0 -o "
        "one.json",
        file, runs.size(), quote_shell_argument(file));
  }
  return std::move(runs.front());
}

WarmStart load_warm_start(const Options& options) {
  return options.warm_start.empty() ? WarmStart()
                                    : make_warm_start(read_recorded(options.warm_start).back());
}

}  // namespace cutune::cli
