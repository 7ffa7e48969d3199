#include "device/worker/serve.h"

#include <cstdlib>

#include "device/worker/protocol.h"
#include "support/process.h"

namespace cutune {
namespace {

void open(Device& device, int index) {
  const std::vector<DeviceInfo> gpus = device.list();
  if (index >= std::ssize(gpus)) throw UnavailableError("there is no GPU {}", index);
  device.open(gpus[index]);
}

Reply call(Device& device, const Request& request) {
  using Call = Request::Call;
  switch (request.call) {
    case Call::list:
      return {.devices = device.list()};
    case Call::open:
      open(device, request.device);
      break;
    case Call::prepare:
      device.prepare(request.problem.value());
      break;
    case Call::unload:
      device.unload(request.code_hash);
      break;
    case Call::set_reference:
      return {.reference = device.set_reference(request.launch.value(), request.timeout)};
    case Call::probe_capture:
      return {.reference = device.probe_capture(request.launch.value(), request.timeout)};
    case Call::add_integer_input_reference:
      device.add_integer_input_reference();
      break;
    case Call::check:
      return {.checked = device.check(request.launch.value(), request.timeout)};
    case Call::run_once:
      device.run_once(request.launch.value(), request.timeout);
      break;
    case Call::sample:
      return {.sample = device.sample(request.launch.value(), request.size, request.timeout)};
    case Call::read_clock:
      return {.clock = device.read_clock(request.microseconds)};
    case Call::load:
      break;
    case Call::test_equivalence:
      return {.equivalence = device.test_equivalence(request.equivalence.value(), request.timeout)};
  }
  return {};
}

Reply answer(Device& device, const Request& request) {
  try {
    // A kernel is sent with the first launch that needs it, so a load error fails that launch.
    if (request.kernel) device.load(*request.kernel);
    return call(device, request);
  } catch (const LaunchFailure& failure) {
    return {.status = failure.status(), .reason = failure.what()};
  } catch (const Error& error) {
    return {.error = error.code(), .reason = error.what()};
  }
}

}  // namespace

void serve(Device& device) {
  os::Channel parent = os::connect_to_parent();
  for (;;) {
    const os::Channel::Received received = parent.receive();
    if (received.failure) break;
    const Reply reply = answer(device, decode_request(received.message));
    parent.send(encode(reply));
    if (requires_worker_restart(reply.status)) break;
  }
  // Destructors would wait for a kernel that may never end.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace cutune
