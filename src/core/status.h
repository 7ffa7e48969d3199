#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace cutune {

/// `legal` means that a launch has no known failure and has not been timed.
enum class Status {
  ok,
  legal,
  illegal,
  compile_error,
  launch_error,
  wrong_output,
  crashed,
  timeout
};

constexpr std::string_view get_name(Status status) {
  constexpr std::array names{"ok",           "legal",        "illegal", "compile_error",
                             "launch_error", "wrong_output", "crashed", "timeout"};
  return names.at(static_cast<std::size_t>(status));
}

constexpr std::optional<Status> status_named(std::string_view name) {
  for (int i = 0; i <= static_cast<int>(Status::timeout); ++i) {
    if (get_name(static_cast<Status>(i)) == name) return static_cast<Status>(i);
  }
  return std::nullopt;
}

/// Completes "the baseline ...".
constexpr std::string_view failure_phrase(Status status) {
  if (status == Status::illegal) return "cannot be launched";
  if (status == Status::compile_error) return "does not compile";
  if (status == Status::wrong_output) return "fails its check";
  return status == Status::timeout ? "takes too long" : "fails to run";
}

}  // namespace cutune
