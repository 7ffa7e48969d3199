#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "support/descriptor.h"

namespace cutune::os {

using Seconds = std::chrono::duration<double>;

/// Framed messages over a socket: each is a 64-bit length, then that many bytes.
class Channel {
 public:
  enum class Failure { closed, timed_out };
  struct Received {
    std::string message;
    std::optional<Failure> failure;
  };

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// If the peer has disconnected, drops `message`: the next `receive` reports `closed`.
  void send(std::string_view message);

  /// Waits for the next message, indefinitely if `timeout` is nullopt.
  Received receive(std::optional<Seconds> timeout = std::nullopt);

 private:
  using Deadline = std::chrono::time_point<std::chrono::steady_clock, Seconds>;
  std::optional<Failure> read(char* into, std::size_t size, Deadline deadline);

  Descriptor socket_;
};

}  // namespace cutune::os
