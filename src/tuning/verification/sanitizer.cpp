#include "tuning/verification/sanitizer.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "compiler/driver/toolkit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"

namespace cutune {
namespace {

namespace fs = std::filesystem;

// racecheck makes a kernel up to a thousand times slower.
constexpr double min_timeout = 120;
constexpr double slowdown = 2000;
constexpr std::size_t max_output_bytes = 4000;

std::optional<fs::path> find_sanitizer() {
  const std::string directories =
      compile::environment("PATH") + ":" + compile::Toolkit().program("").string();
  for (const std::string_view directory : compile::split(directories, ":")) {
    fs::path program = fs::path(directory) / "compute-sanitizer";
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

/// The start of the log without its margin, and whether its closing summary counts anything.
SanitizerRun read_log(const std::string& tool, const fs::path& log) {
  SanitizerRun run{tool, "not_run"};
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    line.erase(0, line.find_first_not_of("= "));
    if (line.find("SUMMARY: ") != line.npos) {
      run.outcome = line.find("SUMMARY: 0 ") != line.npos ? "clean" : "errors";
    }
    if (run.output.size() < max_output_bytes && !line.empty() && line != "COMPUTE-SANITIZER")
      run.output += line + "\n";
  }
  return run;
}

SanitizerRun run_tool(const fs::path& program, const std::string& tool, const Runnable& best,
                      const Problem& problem, const Result& result) {
  const os::TemporaryDirectory directory;
  const fs::path log = directory.path() / "log";
  Supervisor supervisor(result.device.index,
                        {program, "--tool", tool, "--log-file", log, "--print-limit", "3",
                         "--show-backtrace", "no", "--report-api-errors", "no"});
  const double seconds = median_us(result.trials[*result.best]) / 1e6;
  supervisor.set_timeout(min_timeout + slowdown * seconds);
  Reply reply;
  try {
    supervisor.prepare(problem);
    reply = supervisor.run_once(best);
    supervisor.finish();
  } catch (const Error& error) {
    if (error.code() == ExitCode::interrupted) throw;
    return {tool, "not_run", read_log(tool, log).output + error.what()};
  }
  SanitizerRun run = read_log(tool, log);
  if (reply.status != Status::ok && run.outcome != "errors") {
    // memcheck ends the kernel at its first error, and the worker may go before the summary.
    run.outcome = reply.status == Status::crashed && !run.output.empty() ? "errors" : "not_run";
    run.output += reply.reason;
  }
  return run;
}

}  // namespace

void sanitize(const Runnable& best, const Problem& problem, Result& result) {
  const std::optional<fs::path> program = find_sanitizer();
  for (const char* tool : {"memcheck", "racecheck"}) {
    const SanitizerRun& run = result.sanitizer.emplace_back(
        program
            ? run_tool(*program, tool, best, problem, result)
            : SanitizerRun{tool, "not_run",
                           "compute-sanitizer is not installed; it comes with the CUDA Toolkit"});
    if (run.outcome == "not_run") {
      result.warnings.push_back(
          {"not_sanitized", fmt::format("The best launch did not get {}: {}", tool, run.output)});
    }
    if (run.outcome != "errors") continue;
    Trial& trial = result.trials[*result.best];
    trial.status = Status::wrong_output;
    trial.reason = fmt::format("{}: {}", tool, run.output);
    trial.timing.reset();
    // Such a fault is the kernel's, so the runner-up is no safer.
    result.failure_kind = FailureKind::fault;
    result.failure =
        fmt::format("the fastest launch, {}, fails {}", to_text(trial.parameters), trial.reason);
    result.best.reset();
    result.ties.clear();
    return;
  }
}

}  // namespace cutune
