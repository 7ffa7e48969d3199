#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdio>

#include "compiler/driver/toolkit.h"
#include "report/json.h"
#include "tools/cli/arguments.h"
#include "tools/cli/output.h"

namespace {

int fail(cutune::ExitCode code, const std::string& message, bool json) {
  spdlog::error("{}", message);
  if (json) std::fputs(cutune::error_json(message).c_str(), stdout);
  return static_cast<int>(code);
}

int run(const std::vector<std::string>& words) {
  // Detected before parsing, so that usage errors are JSON too.
  const bool json = std::count(words.begin(), std::ranges::find(words, "--"), "--json") > 0;
  try {
    spdlog::set_default_logger(spdlog::stderr_logger_mt("cutune"));
    spdlog::set_pattern("%n: %l: %v");
    const auto [command, options] = cutune::cli::parse_arguments(words);
    // A captured program must load its usual libraries.
    if (command != cutune::cli::run_capture) cutune::compile::Toolkit().export_library_path();
    return command ? static_cast<int>(command(options)) : 0;
  } catch (const cutune::Error& error) {
    return fail(error.code(), error.what(), json);
  } catch (const std::exception& error) {
    return fail(cutune::ExitCode::internal, error.what(), json);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const int exit_code = run({argv + 1, argv + argc});
  cutune::cli::end_if_pipe_closed();
  return exit_code;
}
