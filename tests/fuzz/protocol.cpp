// The worker's replies, which a native plugin's stray write can damage.
#include "device/worker/protocol.h"

#include "fuzz.h"

void cutune::test::fuzz(std::string_view input) {
  // Each three bytes are a place and a new byte for it, so there is no seed to keep up to date.
  static const std::string whole = encode(Reply{.reason = "why",
                                                .devices = {{.name = "GPU"}},
                                                .reference = {{.reach = {1, -1}}},
                                                .checked = {{1, 2, MainKernel{}, RunProfile{}}},
                                                .sample = {{2.5, "rotation"}},
                                                .clock = ClockReading{}});
  std::string message = whole;
  for (; input.size() >= 3; input.remove_prefix(3)) {
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(input[at]); };
    message[(byte(0) + 256 * byte(1)) % message.size()] = input[2];
  }
  const Reply reply = decode_reply(message);
  require(status_named(get_name(reply.status)) == reply.status, "a reply has a known status");
  require(message != whole || encode(reply) == whole, "a whole reply comes through unchanged");
}
