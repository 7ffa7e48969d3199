#include "tools/cli/output.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "support/files.h"

namespace cutune::cli {

namespace fs = std::filesystem;

namespace {
std::atomic<bool> pipe_closed = false;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    const int error = errno;
    if (error == EPIPE) {
      // As in `cutune ... | head`, which is not an error.
      pipe_closed = true;
      spdlog::set_level(spdlog::level::off);
    }
    throw SystemError("cannot write to stdout: {}", std::strerror(error));
  }
}

void end_if_pipe_closed() {
  if (!pipe_closed) return;
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
}

void check_output_file(const Options& options, const Job& job) {
  if (options.output.empty()) return;
  if (options.output == "-")
    throw InputError("-o takes a file. Leave it out to print, with --json for JSON");
  if (options.output.ends_with(".gz"))
    throw InputError("-o {}: cutune does not compress. Run gzip on the file afterwards",
                     options.output);
  const fs::path file = fs::absolute(options.output);
  std::error_code missing;
  if (fs::is_directory(file, missing)) throw InputError("-o {} is a directory", options.output);
  if (fs::equivalent(file, job.file, missing) || fs::equivalent(file, job.source, missing) ||
      fs::equivalent(file, job.native, missing)) {
    throw InputError("-o {} would overwrite an input", options.output);
  }
  os::check_can_write(options.output);
}

std::string quote_shell_argument(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || c == '_' || c == '-' || c == '.' || c == '/';
  };
  if (std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

}  // namespace cutune::cli
