#include "report/json.h"
#include "report/listings.h"
#include "tools/cli/output.h"

namespace cutune::cli {

ExitCode run_devices(const Options& options) {
  const std::vector<DeviceInfo> devices = list_devices();
  print(options.json ? devices_json(devices) : devices_table(devices));
  return ExitCode::success;
}

}  // namespace cutune::cli
