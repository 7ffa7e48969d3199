#include "support/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <cstdint>

#include "support/interrupt.h"

namespace cutune::os {
namespace {

// A longer length can only come from a peer whose memory is corrupt.
constexpr std::uint64_t max_message_bytes = 1ULL << 30;
constexpr int interrupt_check_ms = 20;

}  // namespace

void Channel::send(std::string_view message) {
  const std::uint64_t size = message.size();
  std::string frame(reinterpret_cast<const char*>(&size), sizeof size);
  frame += message;
  for (std::string_view rest = frame; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
    rest.remove_prefix(sent);
  }
}

Channel::Received Channel::receive(std::optional<Seconds> timeout) {
  const Deadline deadline =
      timeout ? Deadline(std::chrono::steady_clock::now() + *timeout) : Deadline::max();
  std::uint64_t size = 0;
  Received received;
  received.failure = read(reinterpret_cast<char*>(&size), sizeof size, deadline);
  if (size > max_message_bytes) received.failure = Failure::closed;
  if (received.failure) return received;
  received.message.resize(size);
  received.failure = read(received.message.data(), size, deadline);
  return received;
}

std::optional<Channel::Failure> Channel::read(char* into, std::size_t size, Deadline deadline) {
  while (size > 0) {
    throw_if_interrupted();
    pollfd watched{.fd = socket_.get(), .events = POLLIN};
    if (poll(&watched, 1, interrupt_check_ms) <= 0) {
      if (std::chrono::steady_clock::now() > deadline) return Failure::timed_out;
      continue;
    }
    const ssize_t got = recv(socket_.get(), into, size, 0);
    if (got <= 0) return Failure::closed;
    into += got;
    size -= got;
  }
  return std::nullopt;
}

}  // namespace cutune::os
