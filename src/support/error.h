// Errors that terminate a command. A failed configuration is not an Error: it is a Trial.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace cutune {

enum class ExitCode {
  success = 0,
  internal = 1,
  bad_input = 2,
  no_gpu_or_toolkit = 3,
  nothing_valid = 4,
  regression = 5,
  undecided = 6,
  interrupted = 130,
};

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

template <ExitCode Code>
class ErrorWithCode : public Error {
 public:
  template <typename... Args>
  explicit ErrorWithCode(fmt::format_string<Args...> format, Args&&... args)
      : Error(Code, fmt::format(format, std::forward<Args>(args)...)) {}
};

using SystemError = ErrorWithCode<ExitCode::internal>;
using InputError = ErrorWithCode<ExitCode::bad_input>;
using UnavailableError = ErrorWithCode<ExitCode::no_gpu_or_toolkit>;
using NothingValidError = ErrorWithCode<ExitCode::nothing_valid>;
using Interrupted = ErrorWithCode<ExitCode::interrupted>;

}  // namespace cutune
